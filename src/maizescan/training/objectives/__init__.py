"""What each kind of network is trained to do: its photos, its loss and its score."""
