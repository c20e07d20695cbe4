"""Weka: the rules of J48 and Id3, and a reader of what they print."""
