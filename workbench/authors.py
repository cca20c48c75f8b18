"""Who writes source for a revision or an improvement: a model, or the operator's own command."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from os.path import isfile
from pathlib import Path

from workbench.errors import HostFailure, Refusal, missing_extra
from workbench.redaction import credentials_in, redacted

Author = Callable[[str], str]  # from a prompt to a reply
SECONDS = 600
MAX_REPLY_BYTES = 8 << 20
FENCED = re.compile(r"^(`{3,})[\w ]*\r?\n(.*?)^\1`*\s*$", re.MULTILINE | re.DOTALL)


def choose_author(command: str | None = None, model: str | None = None) -> Author | None:
    """The one that is named, or else the one that WORKBENCH_AUTHOR or WORKBENCH_MODEL names."""
    if command and model:
        raise Refusal("invalid_input", "--author and --model cannot go together. Give one of them.")
    if not model and (command := command or os.environ.get("WORKBENCH_AUTHOR")):
        return command_author(command)
    return model_author(model) if (model := model or os.environ.get("WORKBENCH_MODEL")) else None


def source_in(reply: str) -> str:
    """The last fenced block that has a default export, or else the whole reply. Reasoning is left out."""
    answer = reply.rpartition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
    blocks = [block for _, block in FENCED.findall(answer) if "default" in block]
    return str(blocks[-1]) if blocks else answer


def command_author(command: str) -> Author:
    """Runs in an empty folder, with the prompt on standard input. It prints the source, or writes routine.ts."""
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
        with (
            tempfile.TemporaryDirectory() as folder,
            tempfile.TemporaryFile() as said,
            tempfile.TemporaryFile() as complaints,
        ):
            try:
                process = subprocess.Popen(
                    words,
                    cwd=folder,
                    env=env,
                    stdin=subprocess.PIPE,
                    stdout=said,
                    stderr=complaints,
                    start_new_session=True,
                )
            except OSError as error:
                cause = f"The author {redacted(words[0], credentials)!r} cannot be started: {error.strerror}."
                raise Refusal("invalid_input", f"{cause} Check the command.") from None
            with process:
                try:
                    process.communicate(prompt.encode(), SECONDS)
                except subprocess.TimeoutExpired:
                    raise HostFailure(
                        "author_failed", f"The author took more than {SECONDS} s. Use a quicker one."
                    ) from None
                finally:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
            if process.returncode:
                complaints.seek(max(complaints.seek(0, os.SEEK_END) - MAX_REPLY_BYTES, 0))
                # Shortened last, or the cut could leave a part of a credential.
                cause = redacted(complaints.read().decode(errors="replace"), credentials).strip()[-1000:]
                raise HostFailure("author_failed", f"The author ended with status {process.returncode}: {cause}")
            said.seek(0)
            written = Path(folder, "routine.ts")
            with written.open("rb") if written.is_file() else said as reply:
                return reply.read(MAX_REPLY_BYTES).decode("utf-8-sig", "replace")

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
