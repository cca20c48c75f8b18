"""Asking a model or the operator's command for source, and trying each draft, for a revision or an improvement."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from os.path import isfile
from pathlib import Path
from subprocess import PIPE

from msgspec import Struct

from sandboxes.children import MAX_OUTPUT, Child, temporary_folder
from sandboxes.pool import Pool
from workbench.acceptance.differences import explanation
from workbench.acceptance.judge import judge
from workbench.base.json_values import encode, preview
from workbench.base.redaction import credentials_in, redacted
from workbench.errors import HostFailure, Refusal, missing_extra
from workbench.routines.compiler.build import compile_beside
from workbench.routines.routine import Routine
from workbench.routines.task import Task
from workbench.routines.version import ENTRY, Code

Author = Callable[[str], str]  # from a prompt to a reply
SECONDS = 600
FENCED = re.compile(r"^(`{3,})[\w ]*\r?\n(.*?)^\1`*\s*$", re.MULTILINE | re.DOTALL)
TEMPLATES = Path(__file__).parents[1] / "templates"
MAX_TRIES = 20
MAX_CASE_CHARACTERS = 60_000  # in one prompt
MAX_FAILURES = 8


def choose_author(command: str | None = None, model: str | None = None) -> Author | None:
    """The author that is given, or else the one that WORKBENCH_AUTHOR or WORKBENCH_MODEL names."""
    if command and model:
        raise Refusal("invalid_input", "--author and --model cannot go together. Give one of them.")
    if model:
        return model_author(model)
    command = command or os.environ.get("WORKBENCH_AUTHOR")
    if command:
        return command_author(command)
    model = os.environ.get("WORKBENCH_MODEL")
    return model_author(model) if model else None


def source_in(reply: str) -> str:
    """The last fenced block that has a default export, or else the whole reply. Reasoning is left out."""
    answer = reply.rpartition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
    blocks = [block for _, block in FENCED.findall(answer) if "default" in block]
    return str(blocks[-1]) if blocks else answer


def command_author(command: str) -> Author:
    """A command that runs in an empty folder. It reads the prompt, and prints the source or writes routine.ts."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise Refusal("invalid_input", f"The author's command cannot be read: {error}. Correct its quotes.") from None
    if not words:
        raise Refusal("invalid_input", "The author's command is empty. Name a program.")
    # It will run elsewhere, so files that it names here need their whole paths.
    words = [str(Path(word).absolute()) if re.search("[/.]", word) and isfile(word) else word for word in words]  # noqa: PTH113
    env = {name: value for name, value in os.environ.items() if not re.match("WORKBENCH_|(OLD)?PWD$", name)}
    credentials = credentials_in(words, env)

    def write(prompt: str) -> str:
        with temporary_folder("workbench-author-") as folder:
            try:
                child = Child(words, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=folder, env=env)
            except OSError as error:
                cause = f"The author {redacted(words[0], credentials)!r} cannot be started: {error.strerror}."
                raise Refusal("invalid_input", f"{cause} Check the command.") from None
            status, reply, errors = child.finish(prompt.encode(), SECONDS)
            if status is None:
                raise HostFailure("author_failed", f"The author took more than {SECONDS} s. Use a quicker one.")
            if status:
                # Shortened last, or the cut could leave a part of a credential.
                cause = redacted(errors.decode(errors="replace"), credentials).strip()[-1000:]
                raise HostFailure("author_failed", f"The author ended with status {status}: {cause}")
            if (folder / ENTRY).is_file():
                with (folder / ENTRY).open("rb") as written:
                    reply = written.read(MAX_OUTPUT)
            return reply.decode("utf-8-sig", "replace")

    return write


def model_author(model: str) -> Author:
    """A model behind OPENAI_BASE_URL, with the key in OPENAI_API_KEY."""
    try:
        import openai
    except ModuleNotFoundError:
        raise missing_extra("A model author", "openai") from None
    if not os.environ.get("OPENAI_API_KEY", "").strip() and not os.environ.get("OPENAI_BASE_URL"):
        raise Refusal("invalid_input", "A model needs an endpoint. Set OPENAI_API_KEY, OPENAI_BASE_URL or both.")

    def write(prompt: str) -> str:
        # Read when the client reads the endpoint, so that the two belong together.
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        try:
            # A redirect could take the prompt and the custom headers to another provider.
            http = openai.DefaultHttpxClient(follow_redirects=False)
            with http, openai.OpenAI(api_key=key or "none", timeout=SECONDS, http_client=http) as client:
                if not f".{client.base_url.host}".endswith(".openai.com"):
                    client.organization = client.project = client.admin_api_key = None
                reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": prompt}])
            if not getattr(reply, "choices", None):  # some servers report an error with status 200
                raise openai.OpenAIError(str(getattr(reply, "error", "the reply has no choices")))
        except (openai.OpenAIError, ValueError) as error:
            cause = redacted(str(error), {key, *_endpoint_credentials()})
            advice = "Check the model's name, OPENAI_BASE_URL and OPENAI_API_KEY."
            if isinstance(error, openai.APIStatusError) and error.response.is_redirect:
                cause, advice = "it answered with a redirect.", "Set OPENAI_BASE_URL to the endpoint's final address."
            raise HostFailure("author_failed", f"The model {model} gave no reply: {cause[:500]} {advice}") from None
        return reply.choices[0].message.content or ""

    return write


def _endpoint_credentials() -> set[str]:
    settings = [os.environ.get("OPENAI_BASE_URL", ""), *os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
    return credentials_in(settings)


class Draft(Struct):
    """One try of an author. `routine` has only the visible cases, and is None if the source did not compile."""

    number: int
    routine: Routine | None
    problems: list[str]  # a caller may add some, and the next try is told of them


def try_source(pool: Pool, visible: Task, source: str, base: Code, packages: Path | None, number: int) -> Draft:
    """Compile `source`, and run the visible cases."""
    try:
        routine = Routine(visible, compile_beside(visible, source, base, packages))
    except Refusal as refusal:
        return Draft(number, None, [refusal.message])
    cases = {case.name: case for case in visible.cases}
    failed = [result for result in judge(pool, routine).cases if not result.passed][:MAX_FAILURES]
    problems = []
    for result in failed:
        heading = f"This case fails: {preview(cases[result.name], 4000)}"
        problems.append("\n  ".join([heading, *explanation(result)]))
    return Draft(number, routine, problems)


def drafts(
    pool: Pool, author: Author, goal: str, visible: Task, base: Code, packages: Path | None, tries: int
) -> Iterator[Draft]:
    """Up to `tries` attempts, each told what was wrong with the one before. `goal` names a template."""
    if not 1 <= tries <= MAX_TRIES:
        raise Refusal("invalid_input", f"Give a number of tries from 1 to {MAX_TRIES}.")
    brief = _brief(goal, visible, base)
    feedback = ""
    for number in range(1, tries + 1):
        source = source_in(author(f"{brief}{feedback}\nReply with the whole of {ENTRY}, in one fenced code block.\n"))
        draft = try_source(pool, visible, source, base, packages, number)
        yield draft
        feedback = (
            f"\n# Your last attempt\n\n{_fenced(source[:100_000])}\n# What was wrong with it\n\n"
            + "\n".join(draft.problems)
            + "\n"
        )


def _brief(goal: str, visible: Task, base: Code) -> str:
    document = visible.document()
    lines: list[str] = []
    room = MAX_CASE_CHARACTERS
    for case in reversed(document.pop("cases")):  # the newest say most about what is wanted
        line = encode(case).decode()
        if len(line) <= room:
            lines.insert(0, line)
            room -= len(line)
    files = [
        f"# {name}{'' if name == ENTRY else ' (you cannot change it)'}\n\n{_fenced(text)}"
        for name, text in base.sources.items()
    ]
    parts = [
        (TEMPLATES / "authors" / f"{goal}.md").read_text("utf-8"),
        "# The format\n\n" + (TEMPLATES / "format.md").read_text("utf-8"),
        f"# The contract\n\n{encode(document).decode()}\n",
        "# Cases, one a line\n\n" + "\n".join(lines) + "\n",
    ]
    return "\n".join([*parts, *files])


def _fenced(source: str) -> str:
    return f"````ts\n{source.rstrip()}\n````\n"
