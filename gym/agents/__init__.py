"""Agents that run by themselves: in this process, in a child, or anywhere that can reach the town."""
