"""Incidence with its intervals, disease progress, and variety means."""
