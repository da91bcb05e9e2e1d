"""What `remq connect` is going to change, and changing it."""

import getpass
import json
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from memory_ops.models.errors import CallerError, NotFound
from memory_ops.models.ids import now
from memory_ops.models.workspaces import check_name
from memory_ops.settings import Settings
from remq._client.clients import Client
from remq._client.drivers import gateway_url
from remq._connect import connections, git_exclude
from remq._connect.agents import AGENTS
from remq._connect.connections import EVERY_PROJECT, Connection, Target
from remq._connect.control import stop_server
from remq._connect.destination import open_client, prepare_workspace, try_out
from remq._connect.hook_settings import HookSettings, hook_command
from remq._connect.projects import git, project_of
from remq._doctor.secrets import address

_NOT_THE_ENGINES = {"data_dir", "url", "api_key"}


class Plan:
    """With no `here`, it is for every project. What isn't given stays as it was."""

    def __init__(
        self,
        agent: str,
        settings: Settings,
        here: Path | None,
        url: str | None,
        workspace: str | None,
        user: str | None,
    ) -> None:
        self.agent, self.settings = AGENTS[agent], settings
        self.folder = connections.folder_in(settings.data_dir)
        self.known = connections.read(self.folder)
        self._project = here and self.known.project_at(here)
        if self._project and Path.home().resolve().is_relative_to(self._project):
            raise CallerError("run this in a project's folder, or give --all for every project")
        self._key = str(self._project or EVERY_PROJECT)
        self.connection = self.known.projects.get(self._key) or Connection(target=Target())
        self.connection.target = self._target(url, workspace, user)
        self._hooks = HookSettings(self.agent, self._file(), self.folder)
        self._hooks.install()
        self.connection.agents[agent] = self._hooks.path
        self.known.projects[self._key] = self.connection
        given = {} if self.connection.target.url else _given(settings)
        self._engine_settings = given or self.known.settings

    @property
    def workspace(self) -> str | None:
        target = self.connection.target
        return target.workspace_for(self._project) if self._project else target.workspace

    @property
    def llm(self) -> str | None:
        llm = self._engine_settings.get("llm", {})
        where = f" at {address(llm['base_url'])}" if llm.get("base_url") else ""
        return f"{llm['model']}{where}" if llm.get("model") else None

    def use_key(self, key: str) -> None:
        self.connection.target = self.connection.target.model_copy(update={"api_key": key})

    def open(self) -> Client:
        """A client that has been let in, so that a wrong address or key changes nothing."""
        target = self.connection.target
        if self._engine_settings != self.known.settings:
            stop_server(self.folder)  # or its engine would do the work
        with ExitStack() as stack:
            client = stack.enter_context(open_client(self.folder, target, self._engine_settings))
            if target.url:
                try_out(client, self.workspace or target.workspace_for(project_of(Path.cwd())))
            elif self.workspace:
                prepare_workspace(client, target, self.workspace)
            stack.pop_all()
        return client

    def carry_out(self) -> Path | None:
        """Returns git's list of ignored files, if that had to change."""
        with connections.editing(self.folder) as known:
            # Read again, since the agent may have written to it meanwhile.
            hooks = HookSettings(self.agent, self._hooks.path, self.folder)
            hooks.install()
            hooks.save()
            target = self.connection.target
            saved = known.projects.setdefault(self._key, Connection(target=target))
            is_same = (saved.target.url, saved.target.workspace) == (target.url, target.workspace)
            kept = {name: saved.since.get(name) for name in saved.agents if is_same}
            saved.target, saved.agents[self.agent.name] = target, hooks.path
            saved.since = {name: kept.get(name) or now() for name in saved.agents if target.url}
            self.connection.since = saved.since
            known.settings = self._engine_settings
        stop_server(self.folder)
        if self._project and (name := self.agent.project_file) and self._is_in_the_project:
            return git_exclude.exclude(self._project, name)
        return None

    def describe(self, verb: str) -> Iterator[str]:
        target, hooks = self.connection.target, self._hooks
        name = self.workspace or "one for each project"
        yield f"Agent      {' and '.join(AGENTS[each].title for each in self.connection.agents)}"
        yield f"Project    {self._project or 'every project'}"
        if target.url:
            yield f"Workspace  {name}, shared at {address(target.url)}; you are {target.user}"
        else:
            yield f"Workspace  {name}, in {self.folder.parent}"
            yield f"LLM        {self.llm or 'none'}"
            if others := ", ".join(sorted(self._engine_settings.keys() - {"llm"})):
                yield f"Settings   {others}, for every project in that folder"
        if target.api_key:
            yield f"Key        kept in {self.folder / connections.FILE}, which only you can read"
        if hooks.is_changed:
            yield f"\n{verb} this hook to {hooks.path}, for {', '.join(self.agent.events)}:"
            yield f"  {hook_command(self.agent, self.folder)}"
        else:
            yield f"\nThe hooks are already in {hooks.path}."
        if self._project and not self._is_in_the_project:
            yield "That file serves all your projects. Remq acts only in those that you connect."

    def warnings(self, client: Client) -> Iterator[str]:
        if not self.connection.target.url:
            if self.settings.url:
                yield "`url` is set, but sessions go to a gateway only if you give --url."
        elif self.workspace:
            with suppress(NotFound):
                if client.get_workspace(self.workspace).single_user:
                    yield (
                        f"{self.workspace} is marked single_user, so it shows your words to all who"
                        " use it. An admin can change that with `remq workspace --shared`."
                    )
        if obstacle := self._hooks.obstacle():
            yield f"{obstacle}. Remq's hooks won't run until you change that."
        if self._project and (off := self.known.switched_off(self._project)):
            yield f"capture is off in {off}. `remq capture on` there switches it on."

    @property
    def _is_in_the_project(self) -> bool:
        return self._hooks.path != self.agent.in_home(self.agent.user_file)

    def _file(self) -> Path:
        users = self.agent.in_home(self.agent.user_file)
        if not (self._project and self.agent.project_file):
            return users
        own = self._project / self.agent.project_file
        if self.connection.agents.get(self.agent.name) == own:
            return own
        is_served = self.known.needs(self.agent.name, users)
        return users if is_served or git_exclude.is_committed(self._project, own) else own

    def _target(self, url: str | None, workspace: str | None, user: str | None) -> Target:
        """REMQ_URL is not enough: it may be set for a project's own use of Remq."""
        old, key = self.connection.target, self.settings.api_key
        url = gateway_url(url).rstrip("/") if url else old.url
        old = old if url == old.url else Target()  # a key is for one gateway
        if user and not url:
            raise CallerError("--user is for a team's workspace: give --url too")
        if url and not (user := user or old.user):
            user = git(self._project or Path.home(), "config", "user.email") or getpass.getuser()
        return Target(
            workspace=check_name(workspace, "--workspace") if workspace else old.workspace,
            url=url,
            api_key=key.get_secret_value() if key and url else old.api_key,
            user=user,
        )


def _given(settings: Settings) -> dict[str, Any]:
    """The hook server is started by an agent, whose environment has none of them."""

    def plain(value: object) -> str:
        return value.get_secret_value() if isinstance(value, SecretStr) else str(value)

    given = settings.model_dump(exclude_unset=True, exclude=_NOT_THE_ENGINES)
    return dict(json.loads(json.dumps(given, default=plain)))
