"""Someone at the console."""

from urllib.parse import urlencode

from playwright.sync_api import expect


class Visit:
    def __init__(self, page, url, serve):
        self.page, self.url, self.serve = page, url, serve
        self.main, self.dialog = page.locator("main"), page.get_by_role("dialog")
        self.faults = []
        """Exceptions, breaches of the content security policy, and requests to other sites."""
        self._listeners = {
            "pageerror": lambda error: self.faults.append(str(error)),
            "console": self._on_message,
            "request": self._on_request,
        }

    def __enter__(self):
        self.page.set_viewport_size({"width": 920, "height": 600})
        self.page.emulate_media(color_scheme="light")
        for event, listener in self._listeners.items():
            self.page.on(event, listener)
        return self

    def __exit__(self, *_):
        self.page.context.set_offline(False)
        if self.page.url.startswith(self.url):
            self.page.evaluate("sessionStorage.clear(); localStorage.clear()")
            self.open("nowhere")  # this ends the polling
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)

    def open(self, section, workspace="w", **params):
        address = f"{self.url}/#/{section}?{urlencode({'workspace': workspace, **params})}"
        # The old page is marked, so that it can't pass for the new one.
        self.page.evaluate("document.querySelector('main > *')?.classList.add('left')")
        self.page.goto(address)
        expect(self.page.locator("main > :not(.loading, .left)").first).to_be_attached()
        self.settle()

    def sign_in(self, secret):
        self.field("API key").fill(secret)
        self.press("Continue")
        expect(self.field("Workspace")).to_be_visible()
        self.settle()

    def settle(self):
        expect(self.page.locator("[aria-busy]")).to_have_count(0)

    def press(self, name):
        """In the dialog, if one is open."""
        place = self.dialog if self.dialog.count() else self.page
        place.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.main.get_by_role("link", name=name).first.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def card(self, title):
        return self.page.locator("section.card").filter(
            has=self.page.get_by_role("heading", level=2, name=title)
        )

    def sees(self, *texts):
        for text in texts:
            expect(self.main).to_contain_text(text)

    def sees_after_a_poll(self, text):
        self.page.clock.fast_forward(5_000)
        self.sees(text)

    def choose(self, *paths):
        self.page.locator("input[type=file]").set_input_files(paths)
        title = paths[0].name if len(paths) == 1 else f"{len(paths)} files"
        self.page.get_by_role("heading", name=title, exact=True).wait_for()

    def drop(self, path):
        dragged = self.page.evaluate_handle(
            """([name, bytes]) => {
                const dragged = new DataTransfer();
                dragged.items.add(new File([new Uint8Array(bytes)], name));
                return dragged;
            }""",
            [path.name, list(path.read_bytes())],
        )
        self.page.locator(".drop").dispatch_event("drop", {"dataTransfer": dragged})
        self.page.get_by_role("heading", name=path.name, exact=True).wait_for()

    def is_wider_than_the_screen(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")

    def _on_message(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def _on_request(self, request):
        if not request.url.startswith(f"{self.url}/"):
            self.faults.append(request.url)
