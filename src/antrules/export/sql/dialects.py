"""How each database spells what the export needs. `{x}` in a template stands for an expression."""

from dataclasses import dataclass
from typing import Literal

from antrules.errors import AntrulesError, did_you_mean

BREAK = "\0"  # a line end of the layout, until the SQL is done: a name can hold a real one


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The defaults are standard SQL."""

    # Reading a column of any type.
    text: str = "CAST({x} AS VARCHAR)"
    double: str = "CAST({x} AS DOUBLE)"
    try_double: str  # as `double`, but NULL for text that is not a number
    nan_as_null: str = "{x}"
    is_number: str | None = None  # whether the column's type is numeric
    is_boolean: str | None = None
    has_digit: str  # of text; one from 1 to 9
    boolean_for_text: str = "{x}"  # a boolean as something that `text` can take
    interval_seconds: str | None = None  # NULL if the column is of another type
    iso_text: str | None = None  # where `text` does not give a date or time as ISO 8601
    in_utc: str = "CAST({x} AS TIMESTAMP WITH TIME ZONE) AT TIME ZONE 'UTC'"

    # Working on text.
    trim: str = "TRIM({x})"  # white space from both ends, and full stops from the last
    empty_text: str = "''"  # what `trim` leaves of a blank cell
    single_spaces: str = "{x}"  # each run of white space as one space
    without_collation: str = "{x}"
    substring: str = "SUBSTRING({x}, {start}, {length})"
    position: str = "POSITION({part} IN {x})"
    concatenation: str = "||"  # an operator, or CONCAT
    character: str = "CHR({x})"
    lowers_only_ascii: bool = False
    ignores_trailing_spaces: bool = False

    # Literals and names.
    float_literal: str = "{x}"  # given digits with an exponent
    wide_integer: str = "{x}"  # beyond 64 bits
    signed: str = "{x}"  # a whole number that starts a sum, which might else be unsigned
    national_prefix: str = ""
    special: str = ""  # a pattern for what the server or its client replaces even within quotes
    has_booleans: bool = True
    upper_case_names: bool = False

    # How a query keeps a value for later, and out of its result. See `queries`.
    steps: Literal["nested", "lateral", "json_table", "json_each"] = "lateral"
    lateral: str = f"CROSS JOIN LATERAL ({{x}}{BREAK}) AS {{name}}"
    star_without: str = "* EXCEPT ({x})"

    # The rest.
    greatest: Literal["GREATEST", "MAX"] = "GREATEST"
    least: Literal["LEAST", "MIN"] = "LEAST"
    operand: str = "{x}"  # a column's number, for arithmetic
    compares_integers_exactly: bool = False  # with floats; and `double` keeps integers as they are
    qualifies_star: bool = False
    part: str = "({x})"  # of a long expression
    splits_cases: bool = False
    lookup: str | None = None  # where a CASE would work out its subject again for every WHEN


_TRIM = "RTRIM(LTRIM({x}, %s), %s)"
_NAN_EQUALS_ITSELF = "NULLIF({x}, 'NaN')"
_NUMBER = "^ *[-+]?([0-9]*[.]?[0-9]+[.]?(e[-+]?[0-9]+)?|inf(inity)?) *$"


def _single_spaces_without_patterns(character: str, concatenation: str) -> str:
    """Each space becomes a pair of markers, and those between two spaces cancel out."""
    spaced = "{x}"
    for code in (9, 10, 13, 160):
        spaced = f"REPLACE({spaced}, {character}({code}), ' ')"
    pair, seam = (f"{character}({a}) {concatenation} {character}({b})" for a, b in ("12", "21"))
    return f"REPLACE(REPLACE(REPLACE({spaced}, ' ', {pair}), {seam}, ''), {pair}, ' ')"


_DUCKDB = Dialect(
    steps="nested",
    star_without="* EXCLUDE ({x})",
    try_double="TRY_CAST({x} AS DOUBLE)",
    nan_as_null=_NAN_EQUALS_ITSELF,
    is_number="TYPEOF({x}) SIMILAR TO '[A-Z]*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*'",
    is_boolean="TYPEOF({x}) = 'BOOLEAN'",
    has_digit="{x} GLOB '*[1-9]*'",
    interval_seconds=(
        "CASE WHEN TYPEOF({x}) = 'INTERVAL' THEN EPOCH(CAST(CAST({x} AS TEXT) AS INTERVAL)) END"
    ),
    trim=r"REGEXP_REPLACE({x}, '^[\s\pZ]+|[\s\pZ.]+$', '', 'g')",
    single_spaces=r"REGEXP_REPLACE({x}, '[\s\pZ]+', ' ', 'g')",
    lookup="[{results}][LIST_POSITION([{keys}], {x})]",
)
_POSTGRES = Dialect(
    # Without the OFFSET, the planner would copy each value to all the places that use it.
    lateral=f"CROSS JOIN LATERAL ({{x}}{BREAK}  OFFSET 0{BREAK}) AS {{name}}",
    double="CAST({x} AS DOUBLE PRECISION)",
    nan_as_null=_NAN_EQUALS_ITSELF,
    float_literal="CAST({x} AS DOUBLE PRECISION)",
    operand="({x} + 1e-200 - 1e-200)",  # the tiniest numbers become 0, as underflow is an error
    text='CAST({x} AS TEXT) COLLATE "C"',
    try_double=f"CAST(CASE WHEN CAST({{x}} AS TEXT) ~* '{_NUMBER}' THEN {{x}} END AS FLOAT8)",
    is_number="CAST(PG_TYPEOF({x}) AS TEXT) ~ '^((small|big)int|integer|real|double|numeric)'",
    is_boolean="CAST(PG_TYPEOF({x}) AS TEXT) = 'boolean'",
    has_digit="{x} ~ '[1-9]'",
    interval_seconds=(
        "CASE WHEN CAST(PG_TYPEOF({x}) AS TEXT) = 'interval' "
        "THEN EXTRACT(EPOCH FROM CAST(CAST({x} AS TEXT) AS INTERVAL)) END"
    ),
    trim=_TRIM % (r"E' \t\r\n\u00a0'", r"E'. \t\r\n\u00a0'"),
    single_spaces=r"REGEXP_REPLACE({x}, '[\s\u00a0]+', ' ', 'g')",
    position="STRPOS({x}, {part})",
    lowers_only_ascii=True,
)
_SQLITE = Dialect(
    steps="json_each",
    text="CAST({x} AS TEXT)",
    double="{x}",
    try_double="CASE WHEN CAST({x} AS NUMERIC) = {x} THEN CAST({x} AS NUMERIC) END",
    is_number="TYPEOF({x}) <> 'text'",
    has_digit="{x} GLOB '*[1-9]*'",
    iso_text="RTRIM(REPLACE({x}, 'T', ' '), 'Z')",
    # DATETIME would round the fraction of a second, so that is taken out and put back.
    in_utc=(
        "DATETIME(SUBSTR({x}, 1, 19) || LTRIM(SUBSTR({x}, 20), '.0123456789')) || SUBSTR({x}, 20)"
    ),
    trim=_TRIM % ("CHAR(32, 9, 10, 13, 160)", "CHAR(46, 32, 9, 10, 13, 160)"),
    single_spaces=_single_spaces_without_patterns("CHAR", "||"),
    substring="SUBSTR({x}, {start}, {length})",
    position="INSTR({x}, {part})",
    character="CHAR({x})",
    lowers_only_ascii=True,
    has_booleans=False,  # TRUE is 1, unless the table has a column of that name
    greatest="MAX",
    least="MIN",
    compares_integers_exactly=True,
)
_MYSQL = Dialect(
    steps="json_table",
    in_utc="CONVERT_TZ({x}, @@time_zone, '+00:00')",
    concatenation="CONCAT",
    text="CONVERT({x} USING utf8mb4)",
    try_double=f"IF(CONVERT({{x}} USING utf8mb4) REGEXP '(?i){_NUMBER}', {{x}} + 0e0, NULL)",
    is_number="CHARSET({x}) = 'binary'",
    boolean_for_text="IF(CHARSET({x}) = 'binary', {x} + 0, {x})",  # BIT has no digits as text
    has_digit="{x} REGEXP '[1-9]'",
    trim="REGEXP_REPLACE({x}, '^[[:space:]]+|[[:space:].]+$', '')",
    single_spaces="REGEXP_REPLACE({x}, '[[:space:]]+', ' ')",
    without_collation="CAST({x} AS BINARY)",
    character="CHAR({x} USING utf8mb4)",
    national_prefix="_utf8mb4",
    special=r"\\",  # an escape or not, by the server's sql_mode
)
_CLICKHOUSE = Dialect(
    steps="nested",
    text="toString({x})",
    double="toFloat64({x})",
    signed="toInt64({x})",
    try_double="CAST({x} AS Nullable(Float64))",
    nan_as_null="IF(isNaN({x}), NULL, {x})",
    is_number="match(toTypeName({x}), '^([A-Za-z]+[(])*(U?Int|Float|Decimal)')",
    is_boolean="match(toTypeName({x}), 'Bool')",
    has_digit="match({x}, '[1-9]')",
    in_utc="toTimeZone({x}, 'UTC')",
    trim=r"replaceRegexpAll({x}, '^[\\s\\pZ]+|[\\s\\pZ.]+$', '')",
    single_spaces=r"replaceRegexpAll({x}, '[\\s\\pZ]+', ' ')",
    character="char({x})",
    lowers_only_ascii=True,
)
_SPARK = Dialect(
    text="CAST({x} AS STRING)",
    has_digit="{x} RLIKE '[1-9]'",
    trim=r"REGEXP_REPLACE({x}, '^[\\s\\p{{Z}}]+|[\\s\\p{{Z}}.]+$', '')",
    single_spaces=r"REGEXP_REPLACE({x}, '[\\s\\p{{Z}}]+', ' ')",
    position="INSTR({x}, {part})",
    concatenation="CONCAT",
    special=r"\$(?=\{)",
    try_double="TRY_CAST({x} AS DOUBLE)",
    nan_as_null="NANVL({x}, NULL)",
    is_number="TYPEOF({x}) RLIKE 'int$|float|double|decimal'",
    is_boolean="TYPEOF({x}) = 'boolean'",
    part="TRANSFORM(ARRAY(0), unused -> {x})[0]",  # it would drop brackets, and overflow its stack
    lookup="GET(ARRAY({results}), CAST(ARRAY_POSITION(ARRAY({keys}), {x}) AS INT) - 1)",
    interval_seconds=(
        "CASE WHEN TYPEOF({x}) LIKE 'interval day%' THEN "
        "CAST(CAST(CAST({x} AS STRING) AS INTERVAL DAY TO SECOND) AS DECIMAL(24, 6)) END"
    ),
    in_utc=(
        "TIMESTAMP_NTZ '1970-01-01' + UNIX_MICROS(CAST({x} AS TIMESTAMP)) * INTERVAL 1 MICROSECOND"
    ),
)
_TRINO = Dialect(
    in_utc="CAST({x} AS TIMESTAMP(9) WITH TIME ZONE) AT TIME ZONE 'UTC'",
    try_double="TRY_CAST({x} AS DOUBLE)",
    nan_as_null="IF(IS_NAN({x}), NULL, {x})",
    is_number="REGEXP_LIKE(TYPEOF({x}), 'int$|integer|real|double|decimal')",
    is_boolean="TYPEOF({x}) = 'boolean'",
    has_digit="REGEXP_LIKE({x}, '[1-9]')",
    trim=r"REGEXP_REPLACE({x}, '^[\s\u00a0]+|[\s\u00a0.]+$', '')",
    single_spaces=r"REGEXP_REPLACE({x}, '[\s\u00a0]+', ' ')",
    substring="SUBSTR({x}, {start}, {length})",
    wide_integer="DECIMAL '{x}'",
    # A long expression overflows the compiler's stack, or a method's 64 KB. A lambda is a method.
    part="TRANSFORM(ARRAY[0], unused -> {x})[1]",
    splits_cases=True,
)
_BIGQUERY = Dialect(
    steps="nested",
    text="CAST({x} AS STRING)",
    double="CAST({x} AS FLOAT64)",
    try_double="SAFE_CAST({x} AS FLOAT64)",
    nan_as_null="IF(IS_NAN({x}), NULL, {x})",
    has_digit="REGEXP_CONTAINS({x}, '[1-9]')",
    interval_seconds=(  # as text, an interval starts with its years and months
        "IF(STARTS_WITH(CAST({x} AS STRING), '0-0 '), "
        "UNIX_MICROS(TIMESTAMP_MICROS(0) + SAFE_CAST(CAST({x} AS STRING) AS INTERVAL)) / 1e6, NULL)"
    ),
    in_utc="DATETIME(CAST({x} AS TIMESTAMP), 'UTC')",
    trim=_TRIM % (r"' \t\r\n\u00a0'", r"'. \t\r\n\u00a0'"),
    single_spaces=r"REGEXP_REPLACE({x}, r'[\s\pZ]+', ' ')",
    position="STRPOS({x}, {part})",
    wide_integer="NUMERIC '{x}'",
)
_SNOWFLAKE = Dialect(
    steps="nested",
    star_without=_DUCKDB.star_without,
    # TRY_CAST takes only text, and a float loses digits as text.
    try_double="IFF(TRY_TO_DOUBLE(TO_VARCHAR({x})) IS NULL, NULL, TO_DOUBLE({x}))",
    nan_as_null=_NAN_EQUALS_ITSELF,
    has_digit="REGEXP_INSTR({x}, '[1-9]') > 0",
    iso_text="TO_CHAR(CAST({x} AS TIMESTAMP_NTZ), 'YYYY-MM-DD HH24:MI:SS.FF9')",
    in_utc="CONVERT_TIMEZONE('UTC', {x})",
    trim=_TRIM % (r"' \t\r\n\u00a0'", r"'. \t\r\n\u00a0'"),
    single_spaces=r"REGEXP_REPLACE({x}, '[ \t\r\n\u00a0]+', ' ')",
    float_literal="CAST('{x}' AS DOUBLE)",  # a bare constant is a fixed-point number
    special="&",
    upper_case_names=True,
)
_SPACES = "CHR(9) || CHR(10) || CHR(13)"
_REDSHIFT = Dialect(
    steps="nested",
    star_without=_DUCKDB.star_without,
    double=_POSTGRES.double,
    nan_as_null=_NAN_EQUALS_ITSELF,
    float_literal=_POSTGRES.float_literal,
    text="CAST({x} AS VARCHAR(MAX))",
    try_double=(
        f"CASE WHEN LOWER(CAST({{x}} AS VARCHAR(MAX))) ~ '{_NUMBER}' THEN CAST({{x}} AS FLOAT8) END"
    ),
    has_digit="{x} ~ '[1-9]'",
    boolean_for_text="CAST(CAST({x} AS BOOLEAN) AS INTEGER)",
    # CHR gives only ASCII, so the no-break space is written as itself.
    trim=_TRIM % (f"' \xa0' || {_SPACES}", f"'. \xa0' || {_SPACES}"),
    single_spaces="REGEXP_REPLACE(REPLACE({x}, '\xa0', ' '), '[[:space:]]+', ' ')",
    ignores_trailing_spaces=True,
)
_ORACLE = Dialect(
    lateral=f"CROSS APPLY ({{x}}{BREAK}  FROM DUAL{BREAK}) {{name}}",
    text="TO_CHAR({x})",
    double="CAST({x} AS BINARY_DOUBLE)",
    try_double="CAST({x} AS BINARY_DOUBLE DEFAULT NULL ON CONVERSION ERROR)",
    nan_as_null="NANVL({x}, NULL)",
    has_digit="REGEXP_LIKE({x}, '[1-9]')",
    # Text, whose types are 1 and 96, would be cast in the session's format.
    iso_text=(
        "CASE WHEN REGEXP_LIKE(DUMP({x}), '^Typ=(1|96) ') THEN TO_CHAR({x}) "
        "ELSE TO_CHAR(CAST({x} AS TIMESTAMP(9)), 'YYYY-MM-DD HH24:MI:SS.FF9') END"
    ),
    in_utc="SYS_EXTRACT_UTC(CAST({x} AS TIMESTAMP(9) WITH TIME ZONE))",
    trim=f"NVL({_TRIM}, ' ')"
    % (f"' ' || NCHR(160) || {_SPACES}", f"'. ' || NCHR(160) || {_SPACES}"),
    empty_text="' '",  # '' is NULL
    single_spaces="REGEXP_REPLACE(REPLACE({x}, NCHR(160), ' '), '[[:space:]]+', ' ')",
    substring="SUBSTR({x}, {start}, {length})",
    position="INSTR({x}, {part})",
    float_literal="CAST({x} AS BINARY_DOUBLE)",
    special="&",
    has_booleans=False,
    upper_case_names=True,
    qualifies_star=True,
)
_TSQL = Dialect(
    lateral=f"CROSS APPLY ({{x}}{BREAK}) AS {{name}}",
    text="CAST({x} AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",
    double="CAST({x} AS FLOAT)",
    # Empty text would be cast to 0.
    try_double="IIF(CAST({x} AS NVARCHAR(4000)) LIKE '%[0-9]%', TRY_CAST({x} AS FLOAT), NULL)",
    has_digit="{x} LIKE '%[1-9]%'",
    iso_text="CONVERT(VARCHAR(40), {x}, 121) COLLATE Latin1_General_100_BIN2",
    in_utc="CAST(SWITCHOFFSET({x}, '+00:00') AS DATETIME2)",
    trim=_TRIM
    % tuple(f"CONCAT('{each}', CHAR(9), CHAR(10), CHAR(13), NCHAR(160))" for each in (" ", ". ")),
    single_spaces=_single_spaces_without_patterns("NCHAR", "+"),
    position="CHARINDEX({part}, {x})",
    concatenation="+",
    character="CHAR({x})",
    ignores_trailing_spaces=True,
    national_prefix="N",
    special=r"\$(?=\()",
    has_booleans=False,
)

# The names are sqlglot's.
DIALECTS = {
    **dict.fromkeys(("databricks", "spark"), _SPARK),
    **dict.fromkeys(("athena", "dune", "trino"), _TRINO),
    **dict.fromkeys(("fabric", "tsql"), _TSQL),
    "bigquery": _BIGQUERY,
    "clickhouse": _CLICKHOUSE,
    "duckdb": _DUCKDB,
    "mysql": _MYSQL,
    "oracle": _ORACLE,
    "postgres": _POSTGRES,
    "redshift": _REDSHIFT,
    "snowflake": _SNOWFLAKE,
    "sqlite": _SQLITE,
}
MOST_BYTES = {"athena": 2**18, "clickhouse": 2**18}  # of a statement, where a model can reach it
_ALIASES = {
    "mariadb": "mysql",
    "mssql": "tsql",
    "postgresql": "postgres",
    "sqlite3": "sqlite",
    "sqlserver": "tsql",
}


def dialect_name(typed: str) -> str:
    name = _ALIASES.get(typed.lower(), typed.lower())
    if name not in DIALECTS:
        hint = did_you_mean(name, DIALECTS) or f" Choose from {', '.join(sorted(DIALECTS))}."
        raise AntrulesError(f"There is no SQL dialect {name!r}.{hint}")
    return name
