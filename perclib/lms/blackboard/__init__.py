"""Blackboard: its download and its Grade Center file."""
