"""Dealing valid tickets and strips."""
