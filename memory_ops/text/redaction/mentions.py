"""What people call their secrets, in common languages."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from memory_ops.text.redaction.plain import PlainText


class Kind(Enum):
    PASSWORD = auto()
    MAYBE_PASSWORD = auto()
    """`pwd` is also a command, and `clave` any key."""
    PHRASE = auto()
    SECURITY_QUESTION = auto()
    LOGIN = auto()
    """A user's name and a password may follow."""
    PIN = auto()
    ONE_TIME_CODE = auto()
    ANY_CODE = auto()
    """A one-time code, if the words around it say so."""
    CVV = auto()
    CARD = auto()
    CARD_EXPIRY = auto()
    ANY_EXPIRY = auto()
    """A card's, if it stands near the card's number."""
    IDENTITY = auto()
    """Also the number of a bank account."""


class Mention(NamedTuple):
    kind: Kind
    start: int
    end: int


# Patterns in lower case, parted by commas, each beginning with a letter. A space also stands for
# `_`, `-` or nothing, and an accent may be left out.
_WORDS = {
    Kind.PASSWORD: """
        pass words?, pass?wo?r?d, passcode, pass code, psswd, pswd, p/w, contraseña,
        pword, passowrd, passwrod, wi fi key, wpa2? key, secret word,
        clave de acceso, mot de passe, mdp, passwort, kennwort, senha, palavra passe,
        parola d'ordine, wachtwoord, paswoord, парол(?:ь|я|ем), 密码, 密碼, 口令, パスワード,
        合言葉, 비밀 번호, 비번, 암호, 패스워드, has[lł]o(?: to)?, heslo,
        şifre(?:m|niz|si)?, sifre(?:m|niz|si)?,
        parola(?:m|nız), lösenord(?:et)?, passord(?:et)?, adgangskoden?, salasana(?:ni)?, jelszó,
        mật khẩu, kata sandi, पासवर्ड, كلمة (?:المرور|السر), סיסמה, รหัสผ่าน""",
    Kind.MAYBE_PASSWORD: "pwd, pw, psw, pass, clave",
    Kind.PHRASE: """
        pass phrase, seed phrase, recovery phrase, secret phrase, mnemonic phrase, security answer,
        secret answer, answer to (?:my|the|your) (?:security|secret) question,
        security question answer, mother'?s maiden name, memorable word, sicherheitsantwort,
        respuesta (?:secreta|de seguridad), réponse secrète, кодовое слово, 助记词, 密保答案""",
    Kind.SECURITY_QUESTION: """
        security question, secret question, sicherheitsfrage, question (?:secrète|de sécurité),
        pregunta (?:secreta|de seguridad), pergunta de segurança, domanda di sicurezza,
        beveiligingsvraag, секретный вопрос, контрольный вопрос, 密保问题, 秘密の質問,
        보안 질문""",
    Kind.LOGIN: """
        log in, log on, logged in, sign in, signed in, credentials?, creds, user/pass,
        zugangsdaten, anmeldedaten, identifiants, credenciales, credenciais, credenziali,
        inloggegevens, логин, учетные данные, 账号, 帐号, 登录, ログイン, 로그인, 계정""",
    Kind.PIN: """
        pin(?: (?:code|number|nummer|no))?, mpin, puk(?: code)?, nip, geheimzahl, code secret,
        code confidentiel, codice segreto, пин(?: код)?, pin код, pin 码, pin 碼, pin コード,
        pin 번호, 暗証番号, 핀 번호, door code, gate code, alarm code, unlock code, lock code""",
    Kind.ONE_TIME_CODE: """
        otp, totp, 2fa, mfa, one time (?:code|pin), verification (?:code|number), verify code,
        sms code, login code, sign in code, access code, auth code, authentication code,
        authenticator(?: app)?, two (?:factor|step) code, digit code, backup codes?,
        recovery codes?, reset code, bestätigungscode, verifizierungscode, einmalcode, sms tan,
        mtan, die tan, meine tan,
        code de (?:vérification|validation|connexion), code à usage unique, code sms,
        código (?:de verificación|de verificação|de acceso|de acesso|de un solo uso|sms),
        codice (?:di verifica|di accesso|sms), verificatiecode, inlogcode, toegangscode,
        код (?:из (?:смс|sms)|подтверждения|доступа), смс код, проверочный код, одноразовый код,
        验证码, 驗證碼, 动态码, 認証コード, 確認コード, 認証番号, ワンタイムコード,
        인증 번호, 인증 코드""",
    Kind.ANY_CODE: "code, código, codice, код, コード, 코드",
    Kind.CVV: """
        cvv2?, cvc2?, ccv, cvn, security code, card verification (?:value|code),
        sec code, digits on the back,
        prüf(?:nummer|ziffer), kartenprüfnummer, sicherheitscode,
        cryptogramme(?: visuel)?, code de sécurité, código de (?:seguridad|segurança),
        codice di sicurezza, beveiligingscode, код безопасности, 安全码, 安全碼, セキュリティコード,
        보안 코드""",
    Kind.CARD: """
        card, cc (?:number|num|no), visa, mastercard, amex, kartennummer, kreditkarte(?:nnummer)?,
        carte(?: bancaire)?, tarjeta, cartão, carta di credito, numero (?:di|della) carta,
        kaartnummer, creditcard(?:nummer)?, карт[аыуе], 卡号, 卡號, 银行卡, 信用卡, カード(?:番号)?,
        카드(?: 번호)?""",
    Kind.CARD_EXPIRY: "card(?:'s)? exp(?:iry|ires|iration)?(?: (?:date|month|year))?",
    Kind.ANY_EXPIRY: """
        exp(?:iry|ires?|iring|iration)?(?: (?:date|month|year))?, valid (?:thru|through|until|till),
        good (?:thru|through|until),
        gültig bis, ablaufdatum, vence, vencimiento, caduca, caducidad, validade, vencimento,
        scadenza, scade, vervaldatum, geldig tot, срок(?: действия)?, 有效期至?, 有効期限,
        유효 기간""",
    Kind.IDENTITY: """
        iban, bank account, kontonummer, rekeningnummer, 口座番号, 계좌 번호, ssn, itin,
        social security, ss#, my ni,
        my social, my sin, sin number, social insurance, national insurance,
        nino, ni number, nhs number, national (?:id|identity|identification), government id,
        id card, identity (?:card|number), tax (?:id|file number), taxpayer id, passport,
        driver'?s?'? licen[cs]e, driving licen[cs]e, aadhaa?r, pan (?:card|number), nric, hkid,
        steuer (?:id|identifikationsnummer|nummer), sozialversicherungsnummer,
        personalausweis(?:nummer)?, ausweisnummer, reisepass(?:nummer)?, passnummer,
        sécurité sociale, numéro de sécu, passeport, carte d'identité, dni, nif, nie, curp, cédula,
        seguridad social, pasaporte, cpf, passaporte, codice fiscale, passaporto,
        carta d'identità, bsn, burgerservicenummer, paspoort(?:nummer)?, pesel, personnummer,
        снилс, инн, паспорта?, 身份证, 身份證, 身分證, 护照, 護照, マイナンバー,
        個人番号, パスポート, 주민 (?:등록 )?번호, 여권""",
}

# A long word may end a compound, as in "wifiwachtwoord"; a short one ends too many others.
_SHORTEST_IN_A_COMPOUND = 8
_FIRST_SCRIPT_WITHOUT_SPACES = "\u0e00"


def mentions(plain: PlainText) -> Iterator[Mention]:
    pattern, kinds = _compiled()
    position = 0
    while found := pattern.search(plain.lower, position):
        start, position = found.span()
        if _is_a_word(plain.text, start, position):
            yield Mention(kinds[found.lastindex or 0], start, position)
        else:
            position = start + 1


def _is_a_word(text: str, start: int, end: int) -> bool:
    """A capital parts words too, as in `newPinCode`."""
    before, first, last, after = (
        text[start - 1 : start],
        text[start],
        text[end - 1],
        text[end : end + 1],
    )
    if _joins(last, after):
        return False
    return end - start >= _SHORTEST_IN_A_COMPOUND or not _joins(before, first)


def _joins(left: str, right: str) -> bool:
    pair = left + right
    if len(pair) < 2 or not pair.isalpha() or max(pair) >= _FIRST_SCRIPT_WITHOUT_SPACES:
        return False
    return not (left.islower() and right.isupper())


def with_optional_accents(pattern: str) -> str:
    """For a pattern with no accented letter inside brackets."""

    def either(letter: re.Match[str]) -> str:
        return f"[{letter[0]}{unicodedata.normalize('NFD', letter[0])[0]}]"

    return re.sub("[à-öù-ýậẩ]", either, pattern)


@cache
def _compiled() -> tuple[re.Pattern[str], dict[int, Kind]]:
    """Grouped by first letter, so that few words are tried at each place. The longest is first."""
    by_letter: defaultdict[str, list[tuple[str, Kind]]] = defaultdict(list)
    for kind, words in _WORDS.items():
        for word in map(str.strip, words.split(",")):
            by_letter[word[0]].append((word[1:], kind))
    branches: list[str] = []
    kinds: dict[int, Kind] = {}
    for letter, endings in by_letter.items():
        endings.sort(key=lambda ending: -len(ending[0]))
        kinds.update(enumerate((kind for _, kind in endings), len(kinds) + 1))
        branches.append(f"{letter}(?:{'|'.join(f'{ending}()' for ending, _ in endings)})")
    return re.compile(with_optional_accents("|".join(branches).replace(" ", "[ _-]?"))), kinds
