# SPDX-License-Identifier: GPL-2.0-only
"""Finds the project's tests, runs them side by side and adds up the results."""
