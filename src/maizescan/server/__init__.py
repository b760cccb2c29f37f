"""The HTTP API, and the web app: served by it, or built as a static site."""
