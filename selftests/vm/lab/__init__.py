# SPDX-License-Identifier: GPL-2.0-only
"""Emulated Arm64 machines that run the real module and the real tool."""
