"""Holding a grader to clinicians' labels: which decisions they label, and what follows for a finding."""
