"""The way in for testers: a pytest plugin with a `phone` fixture."""
