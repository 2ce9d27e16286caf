"""Workloads A, B and C on other engines."""
