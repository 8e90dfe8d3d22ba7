"""A small declarative toolkit: views in, an accessibility tree and things to draw out."""
