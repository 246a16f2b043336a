"""The conjunctions at which each language's sentences split into clauses."""

from typing import NamedTuple


class Conjunctions(NamedTuple):
    """Each field holds alternatives, separated by "|"."""

    contrast: str = ""  # starts a clause
    coordination: str = ""  # starts a clause within a long one
    final_contrast: str = ""  # ends a clause
    adverbial_contrast: str = ""  # starts a clause only after a comma, because it also stands within one


# A language without an entry splits at punctuation only.
CONJUNCTIONS = {
    "ar": Conjunctions("لكن|ولكن|لكنه|لكنها|ولكنه|ولكنها|للأسف|رغم"),
    "ca": Conjunctions("però|tot i que|malauradament|excepte", "i"),
    "cs": Conjunctions("ale|avšak|ačkoli|bohužel", "a"),
    "da": Conjunctions("men|selvom", "og"),
    "de": Conjunctions("obwohl|außer", "und", adverbial_contrast="aber|jedoch|allerdings|doch|leider"),
    "el": Conjunctions("αλλά|όμως|δυστυχώς", "και"),
    "en": Conjunctions("but|however|although|except|unfortunately", "and"),
    "es": Conjunctions("pero|sin embargo|aunque|excepto|salvo|lamentablemente|desafortunadamente|por desgracia", "y"),
    "fa": Conjunctions("اما|ولی|متاسفانه", "و"),
    "fi": Conjunctions("mutta|vaikka|paitsi", "ja"),
    "fr": Conjunctions("mais|cependant|par contre|en revanche|bien que|même si|sauf|malheureusement", "et"),
    "he": Conjunctions("אבל|אך|למרות|לצערי"),
    "hi": Conjunctions("लेकिन|मगर|परंतु|हालांकि", "और"),
    "hu": Conjunctions("de|azonban|viszont|bár", "és"),
    "id": Conjunctions("tapi|tetapi|tp|tpi|namun|meskipun|walaupun|kecuali|sayangnya", "dan"),
    "it": Conjunctions("ma|però|tuttavia|anche se|sebbene|tranne|purtroppo", "e"),
    "ja": Conjunctions("しかし|ただし|残念ながら", "", "すが|たが|だが|いが|るが|んが|けれど|けれども|けど|のに"),
    "ko": Conjunctions("하지만|그런데|근데|그러나|다만", "그리고", "지만"),
    "ms": Conjunctions("tapi|tetapi|tp|namun|walaupun|kecuali|malangnya", "dan"),
    "nl": Conjunctions("maar|hoewel|behalve|helaas", "en"),
    "no": Conjunctions("men|selv om", "og"),
    "pl": Conjunctions("ale|jednak|chociaż|niestety", "i"),
    "pt": Conjunctions("mas|porém|no entanto|contudo|embora|exceto|infelizmente", "e"),
    "ro": Conjunctions("dar|însă|deși|din păcate", "și"),
    "ru": Conjunctions("но|однако|хотя|к сожалению", "и"),
    "sv": Conjunctions("men|fastän|förutom", "och"),
    "th": Conjunctions("แต่|แต่ว่า|อย่างไรก็ตาม", "และ"),
    "tl": Conjunctions("pero|ngunit|kaso", "at"),
    "tr": Conjunctions("ama|fakat|ancak|maalesef", "ve"),
    "uk": Conjunctions("але|проте|однак|хоча|на жаль", "і"),
    "vi": Conjunctions("nhưng|tuy nhiên|mặc dù", "và"),
    "zh": Conjunctions("但|但是|不过|不過|可是|然而|只是|可惜", "而且|并且|並且"),
}
