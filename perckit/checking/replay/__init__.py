"""Lets a student step through their own code on a public case that it fails."""
