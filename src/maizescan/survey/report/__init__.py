"""The page and the tables that a survey writes."""
