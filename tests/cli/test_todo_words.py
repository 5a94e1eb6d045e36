from tests.cli.test_commands import printed


def test_the_command_names_the_words_that_it_did_not_read(hippo):
    assert "no due time, because “Thrusday” was not" in printed(
        hippo, "todo", "add", "call Tom Thrusday at 3"
    )
    assert "every day)\nBut “until Friday” was not" in printed(hippo, "todo", "add", "run daily until Friday")
