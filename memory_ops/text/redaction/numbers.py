"""Card, account and identity numbers that their form and check digits give away."""

import re
from collections.abc import Iterator
from importlib import import_module

from memory_ops.text.redaction.plain import PlainText
from memory_ops.text.redaction.values import Span

_MANY_DIGITS = re.compile(r"\d(?:(?:[ .-]?\d){5}|\d[A-Z]\d\d[A-Z]\d)")
_ALONE = r"(?<![A-Za-z0-9_])(?<![A-Za-z0-9][-./])(?<!\+)"
_END = r"(?![A-Za-z0-9_]|[-.][A-Za-z0-9]*\d)"
_CARD_FORMS = r"\d{4}(?P<gap>[ .-]?)(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5})"
_CARD = re.compile(rf"{_ALONE}(?:62\d{{17}}|62\d\d(?: \d{{4}}){{3}} \d{{3}}|{_CARD_FORMS}){_END}")
# One number in ten passes Luhn's check, so the issuer's digits and the length must fit too.
_ISSUED = re.compile(
    r"(?:4\d|5[0-8]|2[2-7]|35|6[02-7])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{17}", re.ASCII
)
_NAMES_ANOTHER_NUMBER = re.compile(
    r"(?:(?<![a-z])id|(?:order|user|trace|span|message|request)[ _-]?id|order|tracking|invoice|imei"
    r"|serial|seed|hash|timestamp|ticket|订单|单号)s?(?:[ _-]?(?:number|no|号))?(?: is)?\W{0,6}\Z"
)
_PAYS = re.compile(r"card|pay")

_IBAN = re.compile(
    r"(?<![A-Za-z0-9])[A-Za-z]{2}\d\d(?=((?: ?[A-Za-z0-9]{4}){2,7}(?: ?[A-Za-z0-9]{1,3})?))"
)
_SHORTEST_IBAN = 15
# Each with python-stdnum's module for it. A bare run of digits could be anything, unless it is as
# long as China's and holds a date.
_IDENTITIES = {
    "us.ssn": r"\d{3}-\d\d-\d{4}",
    "cn.ric": r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]",
    "kr.rrn": r"\d\d[01]\d[0-3]\d-\d{7}",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fr.nir": r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
}
_IDENTITY = re.compile(f"{_ALONE}(?:({')|('.join(_IDENTITIES.values())})){_END}")


def card_numbers(plain: PlainText) -> Iterator[Span]:
    if not _MANY_DIGITS.search(plain.text):
        return
    for found in _CARD.finditer(plain.text):
        before = plain.before(found.start(), 30)
        if found[0].isdigit() and names_another_number(before):
            continue
        if is_card_number(found[0]):
            yield Span(*found.span())


def names_another_number(before: str) -> bool:
    return bool(_NAMES_ANOTHER_NUMBER.search(before)) and not _PAYS.search(before)


def is_card_number(value: str) -> bool:
    digits = re.sub("[ .-]", "", value)
    return _ISSUED.fullmatch(digits) is not None and _is_valid("luhn", digits)


def identity_numbers(plain: PlainText) -> Iterator[Span]:
    if not _MANY_DIGITS.search(plain.text):
        return
    for found in _IDENTITY.finditer(plain.text):
        if _is_valid(list(_IDENTITIES)[(found.lastindex or 0) - 1], found[0]):
            yield Span(*found.span())
    for found in _IBAN.finditer(plain.text):
        # The next word may look like one more group.
        end = found.end(1)
        while end - found.start() >= _SHORTEST_IBAN:
            is_whole = not re.match("[A-Za-z0-9]", plain.text[end : end + 1])
            if is_whole and _is_valid("iban", plain.text[found.start() : end]):
                yield Span(found.start(), end)
                break
            end = plain.text.rfind(" ", found.start(), end)


def _is_valid(module: str, number: str) -> bool:
    # Imported at the first such number, which most clients never see.
    return bool(import_module(f"stdnum.{module}").is_valid(number))
