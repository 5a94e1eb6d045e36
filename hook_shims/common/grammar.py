"""The words that open a request to Hippo. A row here is known to the Scribe, the spool and the diary.

It is in the shim because the spool needs it with no daemon, so the patterns must suit an old Python.
`hippo.phrases` decides whether the words are really said, and reads what follows them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

# Bounds the work on a huge paste that keeps mentioning a phrase.
MAX_MENTIONS = 5_000
# People type above or below a paste, so ordinary words count only this near to an end of the text.
TYPED_CHARACTERS = 2_000

# Emphasis may open or close between any two words.
GAP = r"[*_]{0,3}[ \t\xa0]{1,3}[*_]{0,3}"
MEMNO = rf"(?:(?:hey|hi|hello|ok|okay|yo)[*_]{{0,3}},?{GAP})?memno[*_]{{0,3}}"
_ADDRESSED = rf"{MEMNO}[,:!]?{GAP}"
_POLITELY = r"(?:(?:can|could|would|will) (?:you|u) )?(?:please |pl[sz] )?"
_LABEL = r"(?:rule|fix|fact|everywhere|global(?:ly)?|quiet)\b"
# The words between "remind me" and what of.
_WHEN = (
    r"(?:later|tomm?orr?ow|tmrw?|tonight|today|this|ne?xt|in|on|at|by|around|before|after|eve?ry|each"
    r"|some ?time|early|late|first (?:thing|of)|last \w*day|(?:half|quarter) past|\w{5,10}(?= at \d)"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}(?= \d)"
    r"|(?:mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun|noon|midday|midnight|eo[dwm]|(?:end|start) of)"
    r"|daily|weekly|monthly|hourly|nightly|yearly|(?:once|twice) an?|\w{3,6}days?|the day"
    r"|an? (?:day|week|month)|\d+\w{0,2})\b"
    r"(?:(?!(?:what|which|whom|where|how)\b)[\w :,./'-]){0,50}?"
)
_LABELS = (
    rf"[`*_]{{0,3}}(?:(?:kind|type): ?)?{_LABEL}(?:[`*_ ,/+&|;]{{1,5}}(?:and )?{_LABEL}){{0,2}}[`*_]{{0,3}}"
)
_BRACKETED = rf"[`*_]{{0,3}}[(\[{{<] ?{_LABELS} ?[)\]}}>][`*_]{{0,3}}"
# Before the colon any remark in brackets will do, so that no note is lost to a label of Claude's own.
_REMARK = r"[`*_]{0,3}[(\[{<（][^\n()\[\]{}<>]{1,60}[)\]}>）][`*_]{0,3}"
# In "every Monday to Friday" and "from 2 to 3pm", the "to" is part of the time.
_NO_RANGE = r"(?! (?:\w{3,6}day|mon|tue|wed|thu|fri|sat|sun|\d[\d:]{0,4} ?(?:[ap]m)?) (?:\S+ ){0,3}?to )"
_NO_QUESTION = r"(?!(?:what|which|whom|where|how)\b)"


class Opener:
    """`hint` is a quick lower-case pattern that every match of `pattern` holds."""

    def __init__(self, deed: str, hint: str, pattern: str) -> None:
        self.deed, self.hint, self.pattern = deed, hint, f"(?im){pattern}"

    @cached_property
    def hinted(self) -> re.Pattern[str]:
        return re.compile(self.hint)

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


EXPLICIT = (
    Opener(
        "note",
        r"notes?[\W_]{1,9}to[\W_]{1,9}self",
        rf"(?:{_ADDRESSED})?(?:{_BRACKETED} ){{0,2}}notes?(?:{GAP}|-)to(?:{GAP}|-)self[*_]{{0,3}}"
        rf"(?:(?:,? ?{_REMARK}){{0,3}}(?:(?:,| ?[-–—]|) ?{_LABELS}(?=:))?[*_ ]{{0,4}}"
        r"(?:[:：]|(?<=[f)\]]),|(?<= )[-–—]{1,2} |—|(?=\r?$))"
        rf"|(?: ?{_BRACKETED}){{1,2}}(?= ))"
        rf"(?:[*_]{{1,3}}(?=\s|$))?"
        rf"(?: {_BRACKETED}(?!\()(?::[*_]{{0,3}})?| {_LABELS}:[*_]{{0,3}}(?= )){{0,2}}",
    ),
    Opener(
        "note",
        r"memno.{1,40}(?:remember(?: that|:)|keep in mind|(?:save|store|note)(?: this)?:)",
        rf"{_ADDRESSED}{_POLITELY}(?:remember(?: that|:)|keep in mind(?: that|[,:])?"
        r"|(?:save|store|note)(?: this)?:) ",
    ),
    Opener(
        "reminder",
        r"remind[\W_]{1,9}me",
        rf"(?:{_ADDRESSED})?{_POLITELY}remind{GAP}me{GAP}"
        rf"(?:(?P<when>{_WHEN}) )??to{_NO_RANGE}[*_:]{{0,4}}(?:[ \t]{_NO_QUESTION}|(?<=:)(?=\r?$))",
    ),
    Opener(
        "undo", r"forget[\W_]{1,9}that", rf"actually[*_]{{0,3}}(?:,|\.\.\.|…| [—–-])?{GAP}forget{GAP}that"
    ),
    Opener(
        "entry",
        r"alphapedia(?: ?[:(]|\*| entry)|to alphapedia|entry for .{1,120}:",
        rf"(?:{_ADDRESSED})?(?:(?:add to )?alphapedia(?: ?\(everywhere\))?[*_]{{0,3}}:[*_]{{0,3}}"
        r"|alphapedia entry(?: ?\(everywhere\))?(?::| for| on)|(?<=memno, )(?:add to |new |the )*entry for) ",
    ),
    Opener(
        "addressed",
        r"memno(?![\W_]{0,9}(?:wh|how|do |does|did [wiy]|is |are|was|ha[sv]|any|tell|show|look|find|list"
        r"|read))[\W_]",
        rf"{_ADDRESSED}(?:(?:can|could|would|will) (?:you|u|we) |please |just |actually,? |no,? "
        rf"|i want you to ){{0,3}}",
    ),
)
"""Those that Claude may say too."""

_WISH = r"i(?: want|['’]d like| would like| need)"
INSTRUCTION = (
    rf"(?:(?:please|just|let['’]?s|(?:can|could) you|{_WISH} (?:you|us) to"
    r"|(?:you|we) (?:should|must|need to|have to)) ){0,2}"
    r"(?:always|never(?! mind)|only|do not|don['’]?t|stop|avoid|use|prefer|ask|check|run|make sure"
    r"|keep|write|put|call|tell|answer|reply|respond|speak|commit|push|skip|include|add|name"
    r"|follow|stick|leave|be)(?![\w'’-]|\.\w| (?:fails|is|will)\b)"
)
# What makes "going forward" or "next time" the start of an instruction, where it could be a forecast.
_STANDING = (
    rf"(?={INSTRUCTION}|{_WISH}\b|we (?:always|never|only|use)\b|when(?:ever)? you\b"
    r"|(?:all|every) .{1,60} (?:must|should|needs?) "
    rf"|(?:when|whenever|if|before|after) (?:you|i|we)\b[^,.]{{1,80}}, {INSTRUCTION})"
)
_ASKED = (
    rf"\b(?:{_ADDRESSED})?{_POLITELY}(?:(?:pl[sz]|fyi|just|also|always|just so you know|{_WISH} you to),? )?"
)
_REMEMBER = r"(?<!['’n]t )(?<!\bi )(?:remem?ber|(?:do not|don['’]?t|never) forget)[*_]{0,3}"
_THAT = r"(?:,? that,? |(?: this| that| the following)?[*_]{0,3}(?::[*_]{0,3}(?: |(?=\r?$))|,| [-–—]+ ))"
_LATER = r"(?:for (?:(?:the |your )?future(?: reference| sessions| use)?|later|next time)|everywhere)"
_FROM_NOW = r"from (?:now|here|today|this point) on(?:wards?| out)?"
_FORWARD = r"(?:going|moving) forwards?|in (?:the )?future"
_PAUSE = r"[*_]{0,3}(?:[,:]| [-–—]+)?[*_]{0,3}(?: |(?<=:)(?=\r?$))"
# With no "that", only a statement tells a fact from "remember the window's size".
_STATEMENT = (
    r"(?=(?:i|we)\b|(?<=please remember )(?:my|our)\b|(?!(?:wh\w+|how|if|to|that|this|me)\b)"
    r"(?:(?!(?:that|which|wh\w+|if)\b)\S{1,40} ){1,5}"
    r"(?:is|are|has|must|needs|gets|goes|lives|runs|uses|likes|prefers|works)\b)"
)

MARKS = r"(?:[\[`]?m\d{1,18}\b[\]`]?(?:,? and |, ?| )??){1,20}"
_PLEASE = (
    r"\b(?:(?:(?:can|could|would) (?:you|u|we)|you can|please|pl[sz]|just|go ahead and|let['’]?s) ){0,2}"
)
_THANKS = r"(?:,? (?:please|pl[sz]|thanks|thank you|thx|for me|now|then|actually|sorry|memno)){0,3}[*_]{0,3}"
_ENDS = rf"{_THANKS}(?=\s*$|[.!?]+(?:\s|$)|[,;]| [-–—])"
_SOME = r"[^\s,.;!?](?:[^,.;!?\n]|\.(?=\w)){0,70}?"
_NAME = r"(?:(?-i:[A-Z])[\w'’-]*(?: (?-i:[A-Z])[\w'’-]*){0,2}|my \w+(?:[ -]\w+)?)"
_IT = r"(?:that|this|it)(?: one)?"
_TODO = r"(?:(?-i:[Tt]o-?dos?)|reminders?)"
# Not "the TODO in utils.py", nor "the reminder email".
_A_TODO = (
    rf"(?:{_TODO} (?:number )?#?\d{{1,9}}(?:(?:,? and |, )#?\d{{1,9}}){{0,9}}|(?:the|my|that|this) "
    rf"(?:[\w'’\"-]+ ){{0,4}}{_TODO}(?: (?:to|about|for) {_SOME})?)"
)
_DONE = r"(?:done|complete|completed|finished|sorted)"
_OFF_LIST = r"(?: (?:of |from )?(?:the|my) (?:to-?do )?(?:list|to-?dos|reminders))?"
_UNTIL = (
    r"(?P<when>(?:(?:until|till?|to|for|by|in|tomorrow|next)\b|(?:an?|\d+)(?= ?(?:min|h|day|week|month)))"
    rf"(?:[^,.;!?\n]|\.(?=\w)){{0,50}}?){_ENDS}"
)
_JUST_STORED = (
    r"(?:(?:that|this|(?:that|the|my) last|the previous) (?:note|memory|reminder)"
    r"|(?:that|the) last (?:one|bit|thing)|what i just (?:said|told you)"
    r"|i (?:ever )?(?:said|mentioned) (?:that|it|anything))"
)
_A_MISTAKE = (
    r"(?:(?:that|it)(?:['’]?s| is| was) (?:actually )?(?:wrong|not (?:true|right|correct)|incorrect|a mistake"
    r"|outdated)|i was wrong|my (?:bad|mistake)|i (?:misspoke|got (?:it|that) wrong|changed my mind)"
    r"|wrong \w+|never ?mind|note to self|remind me)"
)
DO_NOT = r"(?:do not|don['’]?t|never)(?: ever)?"
_KEEP_IT = rf"(?:keep|hang on to) {_IT}(?: note| memory)?,? but "
_FOR_GOOD = (
    r"(?:,? (?:ever again|again|any ?more|to me|unprompted|unasked|unless i ask(?: (?:for|about) \w+)?))"
)
_LEST_I_FORGET = r"(?:(?:do not|don['’]?t) let me forget|make sure i (?:don['’]?t forget|remember))"
_A_RULE = rf"(?:{_SOME} )?rule\b(?: {_SOME})?"
_ANY = rf"(?P<what>{_SOME})"
_IN_THE_SENTENCE = r"(?:[^.!?\n]|\.(?=\w))"

# For each deed and its hint, the ways to ask for it.
_REQUESTS = {
    ("take_back", "forget|scra|strike|undo|delete|remove|cancel|erase|dis[cr]|mind|save|store|remember"): [
        r"\b(?:(?:actually|no|nope|nah|wait|oh|ah|oops|hmm|um|ugh|on second thoughts?|never ?mind|nvm)"
        rf"\W{{1,4}}){{0,3}}{_PLEASE}(?:forget(?: about)?|scratch|strike|scrap|undo|delete|remove|cancel"
        rf"|erase|discard|disregard|never ?mind|{DO_NOT} (?:save|store|remember)) (?:{_JUST_STORED}{_ENDS}"
        rf"|{_IT}{_THANKS}(?=[\s.!?…]*$|[\s,.;!–—-]+{_A_MISTAKE}))",
    ],
    ("todo", "remi?nd|ping me|nudge|forget|remember|my to-?do"): [
        # Remind me about the dentist on Friday.
        rf"{_PLEASE}(?:remi?nd me|(?:(?:ping|nudge) me|give me a nudge)(?= {_WHEN} (?:to|about) ))"
        rf"(?: (?P<when>{_WHEN}))??(?: (?P<link>about|of|that|re|i (?:need|have) to)|:|(?<!remind me) to) "
        rf"{_NO_QUESTION}(?!why|when|who)",
        # Remind me when I get home to eat.
        rf"{_PLEASE}remind me (?P<when>(?:when|once|if|as soon as) (?:i|we|the|it|you)\b[^,.?\n]{{1,60}}?"
        r"(?<!need)(?<!have)(?<!want)(?<!ed)(?<!going)),? to (?!.*\?)",
        rf"\b(?P<first>{_WHEN}) remind me (?:to|about|that) ",
        rf"\b{_ANY},?(?: so| please| pl[sz])? remind me(?P<timed>){_THANKS}(?=[\s.!]*$)",
        # Her birthday is the 16th, don't let me forget.
        r"(?:^|(?<=[.!?] ))(?P<what>[^\W_][^.!?\n]{5,200}?)(?:[.,;!]| [-–—])? (?:so |and )?(?:please )?"
        rf"{_LEST_I_FORGET}(?: about)?(?: {_IT})?{_THANKS}(?=[\s.!]*$|[.!] )",
        r"\b(?:reminder:|(?:set|add) an? (?P<first>\w+ly) reminder to) (?P<timed>)",
        rf"{_PLEASE}(?:{_LEST_I_FORGET}|(?:i )?(?:can['’]?t|mustn['’]?t|must not) forget(?=:))"
        rf"(?: (?P<when>{_WHEN}))??(?: to| about| that|:)? (?!{_IT}{_ENDS})",
        # Set a reminder for 5pm to call Ada.
        rf"{_PLEASE}(?:(?:set|add|create|make|give me|i need|i['’]d like|can i (?:get|have))(?: up| me)? a "
        rf"(?:new |quick )?reminder|reminder(?= {_WHEN}:| for {_WHEN}:))(?: for me)?"
        rf"(?: (?:for )?(?P<when>{_WHEN}))??"
        r"(?: to(?! the\b)| about|[:,]| that| for(?= my |.* (?:on|at|tomorrow)\b)) ",
        # Put milk on my todo list.
        rf"{_PLEASE}(?:add|put) (?:{_ANY} )?(?:to|on) my (?:to-?do list|to-?dos|reminders)"
        rf"(?: (?:for )?(?P<when>{_WHEN}))??(?(what){_ENDS}|: )",
    ],
    ("finish", "off|mark|to-?do|reminder"): [
        rf"{_PLEASE}(?:tick|cross|check|scratch|strike) {_ANY} off{_OFF_LIST}{_ENDS}",
        rf"{_PLEASE}(?:tick|cross|check) off {_ANY}{_OFF_LIST}{_ENDS}",
        rf"{_PLEASE}mark {_ANY} (?:off|(?:as )?{_DONE}){_ENDS}",
        rf"{_PLEASE}(?:i['’]?m |i['’]ve |i )?(?:finish(?:ed)?|completed?|closed?|did|done(?: with)?|tick) "
        rf"(?P<what>{_A_TODO}){_ENDS}",
        rf"\b(?P<what>{_A_TODO})(?: is| are|['’]s|:)?(?: now| all)? {_DONE}(?!\?){_ENDS}",
    ],
    ("drop", "to-?do|remind"): [
        rf"{_PLEASE}(?:cancel|delete|remove|drop|dismiss|clear|forget|get rid of|stop|turn off) "
        rf"(?P<what>{_A_TODO}){_ENDS}",
        rf"{_PLEASE}(?:stop reminding|no need to remind|{DO_NOT} remind) me (?:to|about) {_ANY}"
        rf"{_FOR_GOOD}?{_ENDS}",
    ],
    ("put_off", "to-?do|remind|day|tomorrow|next week|snooze|postpone|reschedule|defer|off"): [
        rf"{_PLEASE}(?:move|push(?: back)?|bump|change|delay|put off|put) (?P<what>{_A_TODO})"
        rf"(?: back| off| out)? {_UNTIL}",
        rf"{_PLEASE}(?:move|push) (?!{_IT} ){_ANY} (?=to (?:\w+day|tomorrow|next week)\b){_UNTIL}",
        rf"{_PLEASE}(?:snooze|postpone|reschedule|defer|(?:put|push)(?= off| {_IT} off))(?: off)?"
        rf"(?: {_ANY})??(?: off)?(?: {_UNTIL}|{_ENDS})",
        rf"{_PLEASE}remind me(?: (?:about|of) (?P<what>{_IT}|{_A_TODO}))?(?: again)? (?P<when>{_WHEN})"
        rf"(?: instead)?{_THANKS}(?=[\s.!?]*$)",
    ],
    ("sweep", "forget|delete|erase|wipe|remove"): [
        rf"{_PLEASE}(?:forget (?:everything|all|anything|what)"
        r"(?: (?:you know|you have|i(?:['’]ve)? (?:ever )?(?:said|told you)))?"
        r"|(?:forget|delete|erase|wipe|remove) (?:(?:all |every )(?:of )?(?:the |my |your )?|your )"
        r"(?:notes?|memory|memories)|(?:delete|erase|wipe) everything you (?:know|have|remember))"
        rf" (?:about|on|of|regarding) (?P<what>{_NAME}|(?!(?:it|that|this|them)\b)\w+){_THANKS}(?=[\s.!?]*$)",
    ],
    ("hush", "bring|mention|remind"): [
        # Don't bring that up.
        rf"{_PLEASE}(?:{DO_NOT} bring|(?:stop|quit) bringing) (?:up )?(?P<what>{_IT}|{MARKS})(?: up)?"
        rf"(?:(?<=up)|(?<=up that)|(?<=\d)){_FOR_GOOD}{{0,2}}{_ENDS}",
        # Keep that note, but stop mentioning it.
        rf"{_PLEASE}(?:{_KEEP_IT}(?:{DO_NOT} (?:bring|mention)|stop (?:bringing|mentioning)) {_IT}(?: up)?"
        r"|stop (?:reminding me (?:of|about)|mentioning) (?:that|this) "
        rf"(?:note|memory)){_FOR_GOOD}{{0,2}}{_ENDS}",
        # Never mention Dana again.
        rf"{_PLEASE}(?:{DO_NOT} (?:bring|mention)(?=.{{1,60}}(?:again|any ?more|unless i ask))"
        r"|(?:never|(?:do not|don['’]?t) ever) bring(?= up my )|(?:stop|quit) (?:bringing|mentioning))"
        rf"(?: up)? (?P<what>that|{_NAME})(?: up)?{_FOR_GOOD}{{0,2}}{_ENDS}",
    ],
    ("avoid", "talk|hear|think|discuss|reminded"): [
        r"\b(?:i (?:really )?(?:do not|don['’]?t|never)(?: ever)? (?:want to|wanna)|i['’]?d rather not"
        r"|let['’]?s (?:not|never)) (?:(?:talk|hear|think) about|discuss|be reminded (?:of|about)) "
        rf"(?!{_IT}\b){_ANY}(?P<ever>,? ever\b|{_FOR_GOOD}){{0,2}}(?<! now)(?<! yet){_ENDS}",
    ],
    ("withdraw", "rule"): [rf"{_PLEASE}forget (?:about )?(?:the|my) (?P<what>{_A_RULE}){_ENDS}"],
    ("correct", r"m\d"): [
        rf"{_PLEASE}(?:correct|correction (?:to|for)|update|change|replace|amend|fix|edit) (?:memory |note )?"
        r"\[?(?-i:m)(?P<id>\d{1,18})\]?(?:[:,]| [-–—]| to say:?| to read:?| to:?| with:?) ",
        r"(?:\b|\[)(?:memory )?(?-i:m)(?P<id>\d{1,18})\]? (?:should (?:say|read|be(?= .* not )):?"
        r"|is (?:wrong|outdated|out of date|stale|incorrect)(?:[:,.;]| [-–—])) ",
    ],
}

_TO_MEMNO = {
    "take_back": [rf"(?:forget|scratch|undo|delete)(?: about)?(?: {_IT})?{_ENDS}"],
    "todo": [
        rf"(?:(?:add|create|make|new)(?: a| a new)? )?to-?do(?: (?:for )?(?P<when>{_WHEN}))??(?::| to) "
    ],
    "finish": [
        rf"(?:i['’]?m |i['’]ve |i )?(?:finish(?:ed)?|completed?|did|done with) {_ANY}{_ENDS}",
        rf"(?!wh|how){_ANY}(?: is|['’]s) {_DONE}(?!\?){_ENDS}",
        rf"i(?:['’]ve| have)?(?: just)? (?P<what>\w+ed {_SOME}){_ENDS}",
    ],
    "put_off": [rf"(?:move|push|bump|delay) {_ANY}(?: back)? {_UNTIL}"],
    "withdraw": [
        r"(?:forget|delete|erase|remove|drop|retire|withdraw|cancel|scrap|revoke|undo|lift|get rid of"
        r"|stop (?:following|applying)|(?:i|we) (?:no longer|do not|don['’]?t) (?:want|need))(?: about)? "
        rf"(?!all |every)(?P<what>{_A_RULE}){_ENDS}",
        rf"(?P<what>{_A_RULE}) (?:no longer (?:applies|holds)|does(?: not|n['’]?t) apply any ?more){_ENDS}",
    ],
    "restore": [rf"(?:restore|unforget|bring back|undelete) (?P<what>{MARKS}){_ENDS}"],
    "share": [
        rf"(?:make|remember|share|offer) (?P<what>{_IT}|{MARKS}) (?:global|everywhere){_ENDS}",
        rf"(?P<what>{_IT}|{MARKS}) (?:holds|applies|is true|goes) everywhere{_ENDS}",
    ],
    "unhush": [rf"(?:you (?:can|may) (?:bring|mention)|unmute)(?: up)? {_ANY}(?: up)?(?: again)?{_ENDS}"],
    "hush": [
        rf"(?:{DO_NOT} (?:bring|mention|raise|talk about|remind me of)|mute|keep(?=.* quiet)"
        r"|(?:stop|quit|no need to keep|you (?:do not|don['’]?t) (?:need|have) to keep) "
        rf"(?:bringing|mentioning|talking about|reminding me of))(?: up| quiet about)? {_ANY}(?: up| quiet)?"
        rf"{_FOR_GOOD}{{0,2}}{_ENDS}",
    ],
    "forget": [
        rf"(?:forget(?: about)?|delete|erase|remove|drop|retire) (?:memory |note )?(?P<what>{MARKS})"
        rf"(?:{_ENDS}|(?= (?:because|since|it|that|and(?! \W?m\d))\b|[–—]))"
    ],
    "sweep": [
        r"(?:(?:forget|delete|erase|wipe|remove) (?:[\w'’]+ ){0,6}?(?:about|on|regarding|to do with"
        rf"|related to)|forget(?: that)?) (?!everything|all\b|{MARKS}){_ANY}{_ENDS}",
    ],
    "unclear": [
        # A manual goes on after the mark: "Hey Memno, forget m12 forgets that memory".
        rf"(?:forget(?! {MARKS} \w+s\b)|delete|erase|remove|wipe|purge|clear|drop|cancel|undo|restore|store"
        r"|save|remember(?! wh|.*\?)|note|add|set|make|create|schedule|mark|tick|finish|snooze|move|change"
        r"|update|correct|fix|edit|replace|rename|merge|pin|stop|do not|don['’]?t|never(?! ?mind)|send|email"
        r"|text|call|book|order|play|export|wake|turn|keep|give me a|hang on to|bin|put|write"
        r"|remind(?! (?:me|us) (?:about|of|wh|how)))(?![\w'’-])",
    ],
}

_NOTES = {
    ("fact", "remem?ber|forget|note|jot|memor|mind|future|next time"): [
        rf"{_ASKED}{_REMEMBER}(?:(?: this)? {_LATER})?(?:{_THAT}| (?P<to>to) | {_STATEMENT})",
        # Make a note that…
        rf"{_ASKED}(?:(?:(?:make|take) a (?:mental |quick )?note(?: of)?"
        r"|take note|(?:note|jot) (?:this )?down|memori[sz]e"
        rf"|(?:save|store|add|commit) (?:this )?(?:to|in) (?:your )?memory)(?: {_LATER})?"
        rf"|(?:note|(?:keep|bear) (?:this )?in mind) {_LATER}){_THAT}",
        rf"{_ASKED}for (?:(?:your )?future ref(?:erence)?{_PAUSE}"
        r"|(?:the future|future sessions|next time)[,:] )",
        # …, remember that.
        r"(?:^|(?<=[.!] ))(?P<words>[^\W_][^.!?\n]{5,200}?)(?:[.,;!]| [-–—]) "
        rf"(?:(?:please |so )?remember th(?:at|is)(?: {_LATER}| please)?|for future reference)(?=[.!]|\s*$)",
    ],
    ("note", "note to self"): [
        rf"{_ASKED}note to self (?=\w)(?!(?:is|was|has|does|did|should|can|will|and|or|in|with|works?|stores"
        r"|saves|feature|phrase|syntax|command|line|thing)(?:n['’]?t)?\b)(?:that )?",
    ],
    ("rule", "from (?:now|here|t)|henceforth|forward|future|next time|this (?:week|month)|til|rule:"): [
        rf"{_ASKED}(?:{_FROM_NOW}|henceforth){_PAUSE}",
        rf"{_ASKED}(?:{_FORWARD}|next time){_PAUSE}{_STANDING}",
        rf"\b(?P<words>next time (?:you|i|we)\b[^,.\n]{{1,80}}, {INSTRUCTION}{_IN_THE_SENTENCE}{{0,200}})",
        # An instruction that names its last day is meant to outlast the task.
        r"\b(?P<words>(?:please )?(?:do not|don['’]?t|skip|avoid|hold off|no (?=\w+s\b))"
        rf"{_IN_THE_SENTENCE}{{2,120}}? (?:this (?:week|month)|(?:until|till) (?:next )?(?:week|tomorrow"
        r"|\w{3,6}day)))(?=[.!,]|\s*$| please)",
        rf"\b(?:new|standing|house) rule:{GAP}(?={INSTRUCTION})",
        # … from now on.
        rf"\b(?P<words>(?:we |{INSTRUCTION}|(?!is|are|was|does)[a-z]+ (?=(?:every|each|all|any) ))"
        rf"{_IN_THE_SENTENCE}{{2,200}}?)(?<!:),? (?:{_FROM_NOW}|going forward)"
        r"(?=[.!,]|\s*$| please| [-–—(]| but)",
    ],
}

REQUESTS = tuple(Opener(deed, hint, way) for (deed, hint), ways in _REQUESTS.items() for way in ways)
"""About what is stored, and more ways to ask for a reminder. Claude must address them to Memno."""
TO_MEMNO = tuple(Opener(deed, "", way) for deed, ways in _TO_MEMNO.items() for way in ways)
"""What else counts after "Hey Memno". The first that fits is meant."""
ORDINARY = (*REQUESTS, *(Opener(deed, hint, way) for (deed, hint), ways in _NOTES.items() for way in ways))
"""The user's alone: Claude says "Remember that…" and "From now on I'll…" without meaning a note."""
OPENERS = EXPLICIT + ORDINARY
QUESTION = Opener("question", "memno", rf"{MEMNO}(?P<pause> ?[,:!.—–-]+[*_]{{0,3}})?(?:{GAP}|(?<=[,:—])|$)")


def folded(text: str) -> str:
    """For hints. Going through ASCII keeps every place the same: "İ".lower() is two characters."""
    return (text if text.isascii() else text.encode("ascii", "replace").decode()).lower()


def stretches(opener: Opener, length: int) -> list[tuple[int, int]]:
    """Where it can stand in a text of this length."""
    if length > 2 * TYPED_CHARACTERS and opener in ORDINARY:
        return [(0, TYPED_CHARACTERS), (length - TYPED_CHARACTERS, length)]
    return [(0, length)]


def mentions(text: str, openers: Sequence[Opener] = OPENERS) -> Iterator[int]:
    """Each place that may speak to Hippo, in no order. It errs towards yes: a quotation counts too."""
    lowered = folded(text)
    for opener in openers:
        for start, end in stretches(opener, len(text)):
            found = opener.hinted.finditer(lowered, start, end)
            # The hint of an ordinary phrase is an everyday word, and too little to go by.
            if opener in ORDINARY and next(found, None):
                found = opener.compiled.finditer(text, start, end + TYPED_CHARACTERS)
            yield from (place.start() for place in islice(found, MAX_MENTIONS))
