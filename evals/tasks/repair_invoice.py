"""A failing test whose rule is written only in the README."""

from importlib import import_module

from evals.task import Task, expect, replaced

README = """\
# Billing

Amounts are strings with two decimals. Tax is worked out once, on the invoice's subtotal, and half a cent rounds up.
"""

MONEY = """\
def to_cents(amount):
    return int(float(amount) * 100)


def percent_of(cents, percent):
    return round(cents * percent / 100)


def to_text(cents):
    return f"{cents // 100}.{cents % 100:02}"
"""

INVOICE = '''\
from money import percent_of, to_cents, to_text


def total(lines, tax_percent):
    """The amount due for (price, quantity) lines."""
    subtotal = sum(to_cents(price) * quantity for price, quantity in lines)
    return to_text(subtotal + percent_of(subtotal, tax_percent))
'''

TESTS = """\
import unittest

from invoice import total


class InvoiceTest(unittest.TestCase):
    def test_without_tax(self):
        self.assertEqual(total([("19.99", 3)], 0), "59.97")
"""


def check() -> None:
    total = import_module("invoice").total
    for cents in range(2000):
        price = f"{cents // 100}.{cents % 100:02}"
        expect.assertEqual(total([(price, 1)], 0), price)
    expect.assertEqual(total([("0.25", 1)], 10), "0.28")
    expect.assertEqual(total([("0.04", 1), ("0.02", 2)], 10), "0.09")


EXACT = replaced(MONEY, "int(float(amount) * 100)", 'int(amount.replace(".", ""))')

TASK = Task(
    prompt="Some invoices are a cent or so short of what the billing rules say, and `python3 -m unittest` fails. "
    "Make the totals right.",
    files={"README.md": README, "money.py": MONEY, "invoice.py": INVOICE, "test_invoice.py": TESTS},
    solution={"money.py": replaced(EXACT, "round(cents * percent / 100)", "(cents * percent + 50) // 100")},
    check=check,
)
