"""A teacher who follows before presenting, hands out a challenge, or outruns the server."""

from playwright.sync_api import expect

from tests.browser.test_lessons import open_file
from tests.browser.test_rooms import desk, has_class_ink, open_room, sees
from tests.servers import serving

# The reply to the next request for placeholders waits for `release()`.
HOLD_PLACEHOLDERS = """() => {
  const { call } = lab.backend;
  lab.backend.call = (name, ...rest) => {
    if (name !== "lessons/placeholders") return call(name, ...rest);
    lab.backend.call = call;
    const [reply, gate] = [call(name, ...rest), Promise.withResolvers()];
    window.release = () => reply.then(gate.resolve).then(() => new Promise(requestAnimationFrame));
    return gate.promise;
  };
}"""


def test_a_follower_who_leaves_can_present(visit):
    first = visit(webgl=False)
    teacher = visit(suffix=open_room(first), webgl=False)
    teacher.button("Explore").click()
    teacher.page.get_by_role("button", name="Leave", exact=True).click()
    open_room(teacher)
    teacher.page.keyboard.press("Escape")
    desk(teacher).get_by_role("button", name="Ask").first.click()
    teacher.until("state.room.question")
    first.open(f"?room={teacher.read('state.room.code')}").until("state.room.question")
    guess = teacher.read("[state.landscape.x, state.landscape.y].map(([a, b]) => (3 * a + b) / 4)")
    first.read(f"lab.follower.answer({guess})")
    sees(teacher, "1 of 1 answered")
    teacher.button("Reveal").click()
    has_class_ink(teacher, guess)


def test_a_presenter_who_came_by_a_wrong_code_is_not_asked_for_a_nickname(visit):
    teacher = visit(suffix="?room=BBBBBB", webgl=False)
    teacher.button("Open a room").click()
    sees(teacher, "0 following")
    teacher.page.keyboard.press("Escape")
    teacher.read("lab.lessons.open(lab.shelf.all().find(({ id }) => id === 'five-steps'))")
    expect(teacher.page.locator("#room-board")).to_be_visible()
    assert teacher.page.locator("#room-entrant").is_hidden()
    assert teacher.page.locator("#transport").is_visible()


def test_a_challenges_link_is_offered_as_a_scenes_is(visit):
    with serving(public_url="https://lab.example.org/descent") as server:
        lab = visit(url=server.url, webgl=False)
        dialog = lab.page.get_by_role("dialog")
        lab.read("window.can = lab.backend.can, null")
        # A server lacks nothing, the static site "address", and a notebook "link" too.
        for lacks, homes in [
            ([], ["https://lab.example.org/descent/"]),
            (["address"], [server.url + "/"]),
            (["address", "link"], []),
        ]:
            lab.read(f"lab.backend.can = (name) => !{lacks}.includes(name) && can(name), null")
            lab.button("Lessons").click()
            lab.button("Make this scene a challenge").click()
            expect(lab.button("Play it")).to_be_visible()
            links = [box.input_value() for box in dialog.get_by_label("Link").all()]
            assert [link.split("#")[0] for link in links] == homes
            assert dialog.get_by_role("button", name="Copy link").count() == len(homes)
            lab.page.keyboard.press("Escape")
        lab.page.goto("about:blank")


def test_the_editor_offers_the_numbers_of_the_latest_scene(visit):
    lab = visit(webgl=False)
    lesson = b'{"title": "One", "experiment": {"optimizers": [{"label": "Old"}]}}'
    file = b'{"format": "descent-lab-lessons", "version": 1, "lessons": [%s]}' % lesson
    open_file(lab, "ours.json", file)
    expect(lab.page.locator("#headline")).to_have_text("One")
    lab.read("changeExperiment((draft) => { draft.optimizers[0].label = 'New'; })")
    lab.page.evaluate(HOLD_PLACEHOLDERS)
    lab.button("Lessons").click()
    lab.button("Edit this lesson").click()
    lab.button("Use the scene on screen").click()
    subjects = lab.page.get_by_label("Whose number")
    expect(subjects).to_contain_text("New")
    lab.read("release()")
    assert "Old" not in subjects.text_content()
