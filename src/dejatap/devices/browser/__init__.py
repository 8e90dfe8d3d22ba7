"""Chromium as a device: a page is a screen, and a site is an app."""
