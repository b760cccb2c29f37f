"""What the loop is fed: cached photos, batches of their views, and the order in which they come."""
