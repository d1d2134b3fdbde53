"""Runs workloads on howdah and its peers, checks that the answers agree, and reports the times."""
