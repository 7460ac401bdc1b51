"""Place names, which Thai tables write with and without the word for their level."""

from __future__ import annotations

import re

TAMBON, AMPHOE, PROVINCE, MUNICIPALITY = "tambon", "amphoe", "province", "municipality"

_PREFIX = re.compile(
    rf"(?P<{TAMBON}>ตำบล|ต\.|แขวง|tambon )"
    rf"|(?P<{AMPHOE}>(กิ่ง ?)?(อำเภอ|อ\.)|(ท้องถิ่น)?เขต|amphoe )"
    rf"|(?P<{PROVINCE}>จังหวัด|จ\.|changwat )"
    rf"|(?P<{MUNICIPALITY}>(ท้องถิ่น)?เทศบาล(ตำบล|เมือง|นคร)?)"
)


def split_place(text: str) -> tuple[str, str]:
    """The level that a tidy name's prefix gives (empty if none), and the name without spaces."""
    text = text.replace("\u0e4d\u0e32", "\u0e33")  # two ways to type one vowel
    found = _PREFIX.match(text)
    level, name = (str(found.lastgroup), text[found.end() :]) if found else ("", text)
    return level, name.replace(" ", "")
