"""Phones on many machines. Temporal keeps the tasks, and a `Runner` on each phone does them."""
