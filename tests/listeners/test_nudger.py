def nudged_turns(hippo, turns, between=lambda turn: None):
    hippo.only("nudger", "scribe")
    nudged = []
    for turn in range(1, turns + 1):
        if "worth remembering" in hippo.prompt("go on", "s"):
            nudged.append(turn)
        between(turn)
        assert hippo.reply("Done.", "s") == ""
    return nudged


def test_an_ignored_nudger_backs_off_to_three_in_sixty_turns(hippo):
    assert nudged_turns(hippo, 60) == [9, 25, 57]


def test_storing_by_any_path_starts_the_count_again(hippo):
    def store(turn):
        if turn == 5:
            hippo.remember("through the API")
        if turn == 10:
            hippo.call("PUT", "/api/entries/Ada", {"body": "An entry."})

    assert nudged_turns(hippo, 19, store) == [18]
