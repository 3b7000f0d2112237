"""Turns PyAV's ratios, which are 32-bit and round when they overflow, into exact fractions."""

from fractions import Fraction

from av import AVRational


def fraction(ratio: AVRational | None) -> Fraction | None:
    """None where the file does not say, which PyAV gives as 0/1 or n/0."""
    return Fraction(ratio.numerator, ratio.denominator) if ratio else None
