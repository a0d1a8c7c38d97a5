# SPDX-License-Identifier: GPL-2.0-only
"""Recordings whose right answers are known, written with none of the tool's own code."""
