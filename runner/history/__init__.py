"""Learns from past calls: suggested rules, the effect of a policy change, and the audit's page."""
