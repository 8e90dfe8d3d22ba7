"""MobileGym, a simulated phone with its own judges. docs/benchmarks.md gives the method."""
