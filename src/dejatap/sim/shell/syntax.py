"""Parses the sh that hosts send: quoting, lists, pipes, redirects, substitution, if, for."""

import re
from dataclasses import dataclass, field


class ShellSyntaxError(Exception):
    pass


@dataclass(frozen=True)
class Part:
    """A piece of a word: plain text, a variable's name, or a script whose output it stands for."""

    text: str = ""
    variable: str = ""
    script: "Script | None" = None
    quoted: bool = False


Word = list[Part]


@dataclass
class Command:
    kind: str = "simple"
    """Or `(`, `{`, `if` or `for`."""
    words: list[Word] = field(default_factory=list)
    scripts: list["Script"] = field(default_factory=list)
    """A group's or loop's body; for `if`, conditions and bodies by turns, then any `else`."""
    redirects: list[tuple[str, Word]] = field(default_factory=list)


@dataclass
class Pipeline:
    commands: list[Command]
    negated: bool
    then: str
    """The operator that follows: `;`, `&`, `&&` or `||`."""


Script = list[Pipeline]

_BLANK = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_REDIRECT = re.compile(r"&>>?|[0-9]?(?:>>|>&|>|<)")
_SEPARATOR = re.compile(r"&&|\|\||[;&\n]")
_PIPE = re.compile(r"\|(?!\|)")
_KEYWORD = re.compile(r"[()]|(?:[{}!]|if|then|elif|else|fi|for|do|done)(?=[\s;&|()<>]|\Z)")
_VARIABLE = re.compile(r"\$(?:\{(\w+|[?$#@*!])\}|([A-Za-z_]\w*|[0-9?$#@*!]))", re.ASCII)
_BARE = re.compile(r"""[^ \t\n;&|()<>'"\\$`]+""")
_QUOTED = re.compile(r'[^"\\$`]+')


def parse(text: str) -> Script:
    try:
        return _Parser(text).script(("",))[0]
    except RecursionError:
        raise ShellSyntaxError("nested too deeply") from None


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else ""

    def token(self, pattern: re.Pattern[str]) -> str:
        self.take(_BLANK)
        return self.take(pattern)

    def keyword(self) -> str:
        """The keyword that comes next, left in place."""
        while self.token(re.compile("\n")):
            pass
        match = _KEYWORD.match(self.text, self.at)
        return match[0] if match else ""

    def unexpected(self) -> ShellSyntaxError:
        token = self.text[self.at : self.at + 1]
        return ShellSyntaxError(f"unexpected '{token}'" if token else "unexpected EOF")

    def script(self, ends: tuple[str, ...]) -> tuple[Script, str]:
        script: Script = []
        while True:
            keyword = self.keyword()
            if keyword in ends and (keyword or self.at == len(self.text)):
                if script and script[-1].then in ("&&", "||"):
                    raise self.unexpected()
                self.at += len(keyword)
                return script, keyword
            self.at += keyword == "!"
            commands = [self.command()]
            while self.token(_PIPE):
                commands.append(self.command())
            script.append(Pipeline(commands, keyword == "!", self.token(_SEPARATOR) or ";"))

    def command(self) -> Command:
        keyword = self.keyword()
        if keyword and keyword not in ("(", "{", "if", "for"):
            raise self.unexpected()
        self.at += len(keyword)
        command = self.compound(keyword) if keyword else Command()
        while True:
            if operator := self.token(_REDIRECT):
                if not (target := self.word()):
                    raise self.unexpected()
                command.redirects.append((operator, target))
            elif not keyword and (word := self.word()):
                command.words.append(word)
            elif (keyword or command.words or command.redirects) and not self.sees("("):
                return command
            else:
                raise self.unexpected()

    def sees(self, text: str) -> bool:
        return self.text.startswith(text, self.at)

    def compound(self, keyword: str) -> Command:
        command = Command(keyword)
        if keyword == "if":
            end = "elif"
            while end == "elif":
                condition, (body, end) = self.script(("then",))[0], self.script(_BRANCH_ENDS)
                command.scripts += [condition, body]
            if end == "else":
                command.scripts.append(self.script(("fi",))[0])
            return command
        if keyword == "for":
            command.words = list(iter(self.word, []))
            self.token(_SEPARATOR)
            if len(command.words) < 2 or self.script(("do",))[0]:
                raise self.unexpected()
        command.scripts.append(self.script(({"(": ")", "{": "}", "for": "done"}[keyword],))[0])
        return command

    def word(self) -> Word:
        self.take(_BLANK)
        word: Word = []
        while True:
            if text := self.take(_BARE):
                word.append(Part(text))
            elif self.sees("'"):
                word.append(Part(self.enclosed("'"), quoted=True))
            elif self.sees('"'):
                word += self.double_quoted()
            elif self.sees("\\"):
                word.append(Part(self.text[self.at + 1 : self.at + 2].strip("\n"), quoted=True))
                self.at = min(self.at + 2, len(self.text))
            elif self.sees("$") or self.sees("`"):
                word.append(self.expansion(quoted=False))
            else:
                return word

    def enclosed(self, mark: str) -> str:
        start, end = self.at + 1, self.text.find(mark, self.at + 1)
        if end < 0:
            raise ShellSyntaxError("no closing quote")
        self.at = end + 1
        return self.text[start:end]

    def double_quoted(self) -> Word:
        self.at += 1
        word = [Part(quoted=True)]
        while not self.sees('"'):
            if text := self.take(_QUOTED):
                word.append(Part(text, quoted=True))
            elif self.at >= len(self.text):
                raise ShellSyntaxError("no closing quote")
            elif self.sees("\\"):
                pair = self.text[self.at : self.at + 2]
                self.at += len(pair)
                word.append(
                    Part(pair[1:].strip("\n") if pair[1:] in '$`"\\\n' else pair, quoted=True)
                )
            else:
                word.append(self.expansion(quoted=True))
        self.at += 1
        return word

    def expansion(self, quoted: bool) -> Part:
        if self.sees("`"):
            return Part(script=parse(self.enclosed("`")), quoted=quoted)
        if self.sees("$("):
            self.at += 2
            return Part(script=self.script((")",))[0], quoted=quoted)
        if match := _VARIABLE.match(self.text, self.at):
            self.at = match.end()
            return Part(variable=match[1] or match[2], quoted=quoted)
        self.at += 1
        return Part("$", quoted=quoted)


_BRANCH_ENDS = ("elif", "else", "fi")
