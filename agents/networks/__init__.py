"""Trained networks, which play without torch."""
