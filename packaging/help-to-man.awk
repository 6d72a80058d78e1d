# Turns what a program's --help printed into roff. With -v, give `name` ("evenq plot"), `version`,
# and a `mode`: "page" for a whole page, "part" for a subsection, or "commands" for just the names
# of the commands that the help lists.
#
# A help is "Usage:" lines, a sentence that sums it up, and then any of: prose; a heading that ends
# in a colon, with indented rows whose two columns are two spaces apart; other indented lines; and
# "Example:". Under "Commands:", a row that begins with "$" is the example of the row before.

function escaped(text,    parts, count, i) {
    count = split(text, parts, /\\/)
    text = parts[1]
    for (i = 2; i <= count; i++)
        text = text "\\e" parts[i]
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return (text ~ /^\./ ? "\\&" : "") text
}

function emit(line) {
    body = body line "\n"
}

function leave_block() {
    if (block == "lines")
        emit(".RE")
    block = ""
}

function section(title) {
    leave_block()
    if (mode == "page" && title != current)
        emit(".SH \"" escaped(toupper(title)) "\"")
    else if (mode != "page")
        emit(".PP")
    current = title
}

function command_line(text) {
    emit("\\fB" escaped(text) "\\fR\n.br")
}

NR == 1 && !/^Usage: / {
    print name " --help does not begin with Usage:" >"/dev/stderr"
    exit has_failed = 1
}

NR == 1 || (block == "usage" && /^       [a-z]/) {
    if (NR == 1)
        section("Synopsis")
    command_line(substr($0, 8))
    block = "usage"
    next
}

/^$/ {
    leave_block()
    next
}

/^Example:/ {
    section("Example")
    block = "example"
    if (NF > 1)
        command_line((mode == "part" ? "$ " : "") substr($0, 10))
    next
}

block == "example" {
    command_line(substr($0, 3))
    next
}

/^[A-Z].*:$/ && length($0) < 40 {
    section(substr($0, 1, length($0) - 1))
    block = "rows"
    next
}

block == "rows" && $1 == "$" {
    emit(".br")
    command_line(substr($0, index($0, "$")))
    next
}

block == "rows" && match(substr($0, 3), /  +/) {
    emit(".TP\n\\fB" escaped(substr($0, 3, RSTART - 1)) "\\fR")
    emit(escaped(substr($0, 2 + RSTART + RLENGTH)))
    if (current == "Commands")
        commands = commands $1 "\n"
    next
}

/^ / {
    if (block != "lines")
        emit(".PP\n.RS 2")
    block = "lines"
    emit("\\&" escaped(substr($0, 3)) "\n.br")
    if (lists_names)
        for (i = 1; i <= NF; i++)
            commands = commands $i "\n"
    next
}

{
    if (summary == "")
        summary = $0
    if (block != "prose" && (current == "Description" || current == "Notes"))
        emit(".PP")
    else if (block != "prose")
        section(current == "Synopsis" ? "Description" : "Notes")
    block = "prose"
    lists_names = /:$/
    emit(escaped($0))
}

END {
    if (has_failed)
        exit 1
    leave_block()
    if (mode == "commands") {
        printf "%s", commands
        exit
    }
    if (mode == "part") {
        print ".SS \"" escaped(name) "\""
        sub(/^\.PP\n/, "", body)
    } else {
        gsub(/ /, "-", name)
        sub(/\.$/, "", summary)
        print ".TH " escaped(toupper(name)) " 1 \"\" \"" version "\" \"User Commands\"\n.nh\n.ad l"
        print ".SH NAME\n" escaped(name) " \\- " escaped(tolower(substr(summary, 1, 1)) substr(summary, 2))
    }
    printf "%s", body
}
