"""Makes lexicon.gz from jieba's dictionary: `python condense.py PATH/TO/jieba/dict.txt`.

Each line has a word, the letter of its `lexicon.Part` and the rounded logarithm of its count.
"""

import gzip
import math
import sys
from pathlib import Path

# Rarer words are two thirds of the dictionary and mostly compounds, which their parts explain.
RAREST = 8
LONGEST = 5
_PARTS = {
    "n": "n ng nz nt j g x zg k h",
    "p": "ns",
    "h": "nr nrt nrfg",
    "v": "v vd vi vq vg",
    "u": "vn",
    "a": "a ad an ag b z",
    "t": "t tg",
    "m": "m mq mg q",
    "i": "i l",
}
# A verb that names a thing with one of these after it (保温杯, 折叠椅) also describes things.
_THINGS = "器机杯瓶椅床桌箱包袋盒架垫灯锅壶鞋服衣裤帽镜液剂霜膏纸布板线笔刀车伞罩套棒球水油粉"


def main(dictionary: Path) -> None:
    rows = [line.split() for line in dictionary.read_text(encoding="utf-8").splitlines()]
    parts = {tag: part for part, tags in _PARTS.items() for tag in tags.split()}
    uses = {word[:-1] for word, _, tag in rows if word[-1] in _THINGS and tag[0] == "n"}
    cities = {word[:-1] for word, _, tag in rows if word[-1] == "市" and tag == "ns"}
    lines = {}
    for word, count, tag in rows:
        part = parts.get(tag, "f")
        if len(word) > 1 and word in cities:
            part = "c"
        elif len(word) > 1 and word in uses and part == "v":
            part = "u"
        short = len(word) == 2 and part != "h"
        if len(word) <= LONGEST and (int(count) >= RAREST or short or part == "c"):
            lines[word] = f"{word} {part}{round(math.log(int(count)))}\n".encode()
    packed = gzip.compress(b"".join(sorted(lines.values())), mtime=0)
    Path(__file__).with_name("lexicon.gz").write_bytes(packed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
