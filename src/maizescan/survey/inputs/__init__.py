"""From folders, sheets, field books and the app's exports to observations."""
