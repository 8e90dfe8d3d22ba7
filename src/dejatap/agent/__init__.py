"""The agent: a Master that plans and recovers, a Worker that acts, and a Reviewer that judges.

Only this package calls the reasoner and writes the journal.
"""
