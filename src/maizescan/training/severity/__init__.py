"""The severity model: a network that marks leaf and lesions, its lesson, and its file."""
