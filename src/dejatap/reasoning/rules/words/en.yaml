# Regular expressions, matched without regard to case.

# Clauses, tried in order. Groups: app (opened first), name (a label), text (a value), way (a
# direction). The kind `in` is a clause that only names the app.
clauses:
  - back: '(?:(?:go|press|navigate) )?back|press the back (?:key|button)'
  - home: '(?:go|press) home|(?:go|return|go back) to the home screen'
  - enter: '(?:press|hit) (?:the )?(?:enter|return)(?: key)?'
  - cart: '(?:add|put) (?:it|this|that|(?:the )?(?P<text>.+?)) (?:to|in|into) (?:the |my )?(?:shopping )?(?:cart|basket|bag)'
  - search: '(?:search|look) for (?P<text>.+?)(?: (?:in|on) (?P<app>.+))?'
  - search: 'search (?:in |on )?(?P<app>.+?) for (?P<text>.+)'
  - search: '(?:search|look up) (?P<text>.+?)(?: (?:in|on) (?P<app>.+))?'
  - type: '(?:type|enter|input) (?P<text>.+) into (?P<name>.+)'
  - type: '(?:type|enter|input) (?:in )?(?P<text>.+?)(?: in (?P<name>.+))?'
  - type: 'fill (?:in )?(?P<name>.+?) with (?P<text>.+)'
  - switch_on: '(?:turn on|switch on|enable|tick) (?P<name>.+?)(?: in (?P<app>.+))?'
  - switch_on: '(?:turn|switch) (?P<name>.+) on(?: in (?P<app>.+))?'
  - switch_off: '(?:turn off|switch off|disable|untick|uncheck) (?P<name>.+?)(?: in (?P<app>.+))?'
  - switch_off: '(?:turn|switch) (?P<name>.+) off(?: in (?P<app>.+))?'
  - show: 'scroll (?:(?P<way>down|up|left|right) )?(?:to|until you see) (?P<text>.+)'
  - scroll: 'scroll (?P<way>down|up|left|right)'
  - show: '(?:check|verify|confirm|make sure) (?:that )?(?:the (?:screen|page)|it) (?:shows|says) (?P<text>.+)'
  - show: '(?:check|verify|confirm|make sure) (?:that )?(?P<text>.+?) (?:shows|appears|is (?:shown|showing|visible|displayed|there|on (?:the )?screen))'
  - long_press: '(?:long[- ]?(?:press|tap)|press and hold|hold) (?:on )?(?P<name>.+)'
  - tap: '(?:tap|click|press|touch|select|choose) (?:on )?(?P<name>.+)'
  - open: '(?:open|launch|start|go to|go into|switch to) (?P<name>.+?)(?: in (?P<app>.+))?'
  - in: 'in (?P<name>.+)'

# Always ends a clause.
breaks: [',(?!\d{3})', ';', '\n', '[.!](?=\s|$)', '\b(?:and )?then\b', '\bafter that\b']
# Ends a clause where another follows.
joins: [' and ']
# Says nothing, at either end of a clause.
filler: ['^(?:please|now|first|next|finally|and|also) ', ' please$', '^(?:please|first|next|finally)$']
# May stand around a label without being part of it.
around: ['^the ', ' (?:button|tab|icon|switch|toggle|option|field|box|link|page|app)$']
# Outside quotes, these call for judgment or hide a further instruction.
judgment:
  - '\b(?:cheapest|dearest|best|nearest|closest|newest|oldest|highest|lowest|biggest|smallest)\b'
  - '^the (?:first|second|third|last|latest|top|most|least)\b'
  - '\b(?:if|unless|when|whether|which|whatever|every|each|until|except|without|twice|\d+ times)\b'
  - '\b(?:under|over|below|above|less than|more than) \W?\d'
  - '^(?:it|this|that|them|an?|some|any|something|anything)(?: |$)'
  - '\b(?:and|to) (?:buy|order|pay|send|delete|remove|reply|tell|read|find|share|post|book|call|set|change|add|show|see|get|write|play|log|sign|check|install|make)\b'
  - '\band \w+ (?:an?|the|my|me|it|some)\b'
  - '\?'
# Makes an unquoted value a description of one, or more than one.
not_a_value: ['^(?:my|your|his|her|their|the)\b', '\b(?:and|or|but|not)\b']

ways: {down: down, up: up, left: left, right: right}
# What may follow a label's first part: "Network" names "Network & internet".
label_goes_on: [' and ', ' ?[&(]', ' \d+$', ' tab\b']
search: [search, query]
not_search: [searching, voice, mic, camera, scan, photo, lens, clear, delete, cancel, back, close, history, result, suggest, filter]
submit: [search, go, find, submit, submit search, submit query]
cart: [add to cart, add to basket, add to bag, add to shopping cart]
cart_in_row: [add, '+']
# New on the screen, these show that an item went in, or that a step went wrong.
added: ['\badded\b', 'in (?:your |the )?(?:cart|basket|bag)', '^\W?\d[\d.,]*$', '\d items?']
trouble: ['\b(?:failed|error|unable|went wrong|try again|incorrect|invalid|sold out)\b', "\\b(?:can|could)(?:not| not|n?['’]t)\\b", '^please (?:enter|select|choose|log|sign)']
