"""Case-insensitive patterns for the notices and replies that platforms and brands add to a review."""

import polars as pl

_WITHIN_A_CLAUSE = r"[^.,!?\n\]]"
_RECEIVED = r"(?:(?:[il]|we) )?(?:(?:was|were|have been) (?:given|gifted|sent|provided)|received|recieved|got)"
_FOR_A_REVIEW = r"in (?:exchange|returns?) (?:for|of) (?:my|an?|our)(?: \w+){0,3} (?:review|opinion|feedback)s?"
_PROGRAM = r"@?(?:infl+u?enster|bzzagent|pinchme|smiley360|home tester club|(?:amazon )?vine program|amazon vine)"
_FOR_TESTING = r"for (?:testing|review|reviewing|sampling)(?: and \w+)? purposes|to (?:test|try) and review"
# "free of scratches" is no disclosure. Polars' regex engine has no lookahead, so the valid continuations are listed.
_BARE_FREE = r"free(?: (?:from|to|in|for|through|via) \w+| and| but|[.,!)\]]|$)"
_FREE = r"(?:for free|free of (?:charge|cost)|complimentary|at no cost|as a (?:free|complimentary) sample)"

FREE_PRODUCT = (
    r"(?:this review was collected as part of a promotion|vine customer review of free product"
    r"|incentivi[sz]ed review|received (?:a )?free (?:product|sample)(?: for this review)?"
    rf"|{_RECEIVED} (?:to \w+ )?(?:this|these|the|a|it)\b{_WITHIN_A_CLAUSE}{{0,70}}?(?:{_FOR_A_REVIEW}|{_FOR_TESTING})"
    rf"|{_RECEIVED} (?:this|these|it)\b{_WITHIN_A_CLAUSE}{{0,70}}?(?:from|by|through|via|thanks to) {_PROGRAM}"
    rf"|{_RECEIVED} (?:this|these) (?:product|item)s? (?:{_FREE}(?: from \w+)?|{_BARE_FREE})"
    r"|(?:th(?:is|ese)(?: \w+)? (?:was|were) )?gifted (?:to me )?(?:by|from) the (?:brand|company|manufacturer|seller)"
    r"|this (?:review|post) (?:is|was) sponsored"
    rf"|(?:{_FREE}|free|gifted) (?:from|by) {_PROGRAM}"
    r"|in exchange for (?:my|an|our) (?:honest|unbiased) (?:review|opinion))"
)
DISCLOSURE_TAG = r"#(?:ad|sponsored|gifted|gifted?by\w+|complimentary|freeproduct|freesample)\b"

_BRAND = r"(?:seller|owner|manufacturer|developer|store|shop|vendor|merchant|business|company|brand|management)"
_BRAND_NAME = (
    r"(?!(?:they|he|she|i|we|the|their|my|called|contacted|e?mailed)\b)"
    r"(?-i:[A-Z])[\w&'’.-]*(?: (?-i:[A-Z&])[\w&'’.-]*){0,3}"
)
_REPLY_LABEL = (
    rf"(?:(?:response|reply) from (?:the )?(?:{_BRAND}\b[^:\n]{{0,40}}[:\n]|{_BRAND_NAME}[^:\n.!?]{{0,30}}:)"
    rf"|(?:{_BRAND}(?:['’]s)? (?:response|reply|replied)|{_BRAND_NAME} replied) ?:)"
)
_TEAM_LABEL = rf"(?:reply|{_BRAND_NAME} (?:customer (?:care|service|support)|consumer care|support|team)) ?:"
# "Seller response: none at all" is the buyer's, so the brand's wording must follow the label.
_BRAND_VOICE = r"(?=\W*(?:hi|hello|dear)\b|(?s:.){0,120}?\b(?:we|our|thank|thanks|sorry|apologi[sz]e)\b)"
_APOLOGY = r"[^.!?]{0,60}?\b(?:sorry|apologi[sz]e|your?)\b"
# A buyer who quotes a reply goes on in the first person, or about "them".
_BUYER_VOICE = rf"""(?s:.){{0,1500}}?[.!?"”\n] *(?:they|i(?!{_APOLOGY}))\b"""
_SENTENCE_START = r"(?:(?<=[.!?|\[(>-])|(?<=[.!?|>-] )|(?<=  )|(?<= )(?=(?-i:Response|Reply) from))"
# Matches to the end of the cell. Needs re.MULTILINE.
BRAND_REPLY = (
    rf"(?:^(?=(?:response|reply) from){_REPLY_LABEL}"
    rf"|(?:(?<=\n)(?:{_TEAM_LABEL})|(?:^|{_SENTENCE_START}){_REPLY_LABEL})(?!{_BUYER_VOICE})){_BRAND_VOICE}(?s:.*)"
)
# A whole cell that a platform filled in because the buyer wrote nothing.
PLACEHOLDER = (
    r"(?i)^\W*(?:no (?:positive|negative|(?:written )?(?:review|comment|feedback)s?(?: text)?|text|title|content)"
    r"(?: (?:was )?(?:provided|given|available|left|entered))?"
    r"|(?:th(?:is|e) )?(?:user|customer|buyer|guest|reviewer|shopper) (?:did ?n[o'’]t|has ?n[o'’]t) "
    r"(?:leave|left|write|written|provide|add) (?:an?|any) (?:written )?(?:comments?|reviews?|feedback|text)"
    r"(?:,? and (?:has )?left (?:just|only) a rating)?"
    r"|there are no comments available for this review|rating provided by a verified purchaser|(?:star )?rating only"
    r"|\[(?:deleted|removed)\])\W*$"
)


def has_free_product_notice(text: pl.Expr) -> pl.Expr:
    return text.str.contains(rf"(?i)\b{FREE_PRODUCT}|{DISCLOSURE_TAG}")
