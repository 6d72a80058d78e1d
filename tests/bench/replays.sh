# shellcheck shell=bash disable=SC2034,SC2154 # Shares its variables with run, which sources it.
#
# The rows of evenq simulate. Y is the time of textbook.py with EASY on ten copies of the KTH log.

ROWS+=(
    "easy           20      250  EASY backfilling of 996,345 jobs, against textbook.py under PyPy"
    "year-fairshare 4       100  200,000 jobs on 100 GPUs under fairshare, against Y"
    "year-slurm     1       100  the same as Slurm, with its default timers and depth, against Y"
    "year-oar       1       100  such a year as OAR, with the damped equalizer, against Y"
    "ten-fairshare  0.03334 1000 two million jobs on 1,000 GPUs under fairshare, against 200,000 on 100"
    "ten-slurm      0.03334 1000 the same as Slurm"
    "deep           0.3334  100  EASY with up to 13,000 jobs queued, against the same jobs as they came"
    "public         -       -    the CEA-Curie log and Alibaba's 6,212 GPUs, against Y; no bar"
)

# expect_rows FILE COUNT: the CSV has at least so many rows after its header.
expect_rows() {
    local rows=$(($(wc -l <"$1") - 1))

    ((rows >= $2)) || die "$PWD/$1 has $rows rows, where $2 are due"
}

# need_input NAME ARGUMENT...: has make-inputs.py write ../inputs/NAME, unless an earlier run did.
need_input() {
    local place=../inputs/$1 script=$shared/bench/make-inputs.py
    shift

    [[ -f $script ]] || die "this row needs bench/ of the reference folder, which is not at $shared"
    [[ ! -e $place ]] || return 0
    mkdir -p ../inputs
    echo "    writing the input $*" >&2
    if [[ $1 == kth ]]; then
        python3 -E "$script" "$@" >unfinished
    else
        python3 -E "$script" "$@" unfinished
    fi
    mv unfinished "$place"
}

# -E: PYTHONUNBUFFERED and its like would slow the script, and flatter the ratio.
time_textbook() {
    need_input "kth$1.swf" kth "$1"
    timed yardstick "pypy3 textbook.py, kth $1" \
        pypy3 -E "$shared/textbook/textbook.py" "../inputs/kth$1.swf" easy
}

# time_replay ROLE LABEL JOBS ARGUMENT...: the summary must show that so many jobs started.
time_replay() {
    timed "$1" "evenq simulate, $2" "$evenq" simulate "${@:4}" --json
    grep -qE "\"jobs_started\": *$3\b" "$1.out" || die "$PWD/$1.out does not show $3 jobs started"
}

# time_year ROLE SCALE POLICY
time_year() {
    need_input "year$2" year "$2"
    time_replay "$1" "year $2" "$((200000 * $2))" \
        "../inputs/year$2/sacct.txt" --site "../inputs/year$2/site" --policy "$3"
}

row_easy() {
    for _ in 1 2 3; do
        time_textbook 35
        timed subject "evenq simulate" "$evenq" simulate ../inputs/kth35.swf --policy easy --jobs -
    done

    expect_rows yardstick.out 996345
    cut -d, -f1,5 subject.out | cmp - yardstick.out ||
        die "the start times differ: compare subject.out with yardstick.out in $PWD"
    echo "    all start times are identical"
}

year_against_y() {
    for _ in 1 2 3; do
        time_textbook 10
        time_year subject 1 "$1"
    done
}

row_year-fairshare() {
    year_against_y fairshare
}

row_year-slurm() {
    year_against_y site
}

row_year-oar() {
    need_input oar-year oar-year
    for _ in 1 2 3; do
        time_textbook 10
        time_replay subject oar-year 200000 ../inputs/oar-year/scenario.csv \
            --site ../inputs/oar-year/site --set equalizer.enabled=true --set equalizer.rule=damped
    done
}

# The long run counts once, against the fastest of three short ones.
ten_against_one() {
    time_year yardstick 1 "$1"
    time_year subject 10 "$1"
    time_year yardstick 1 "$1"
    time_year yardstick 1 "$1"
}

row_ten-fairshare() {
    ten_against_one fairshare
}

row_ten-slurm() {
    ten_against_one site
}

row_deep() {
    need_input kth7.swf kth 7
    need_input kth7-58.swf kth 7 58
    for _ in 1 2 3; do
        time_replay yardstick "kth 7" 199269 ../inputs/kth7.swf --policy easy
        time_replay subject "kth 7 58" 199269 ../inputs/kth7-58.swf --policy easy
    done
}

# report_replay LABEL ARGUMENT...
report_replay() {
    rm -f subject.times
    timed subject "evenq simulate, $1" "$evenq" simulate "${@:2}" --json
    judge - -
    echo "    $(grep -m1 -oP '"jobs_started": *\K[0-9]+' subject.out) jobs started"
}

row_public() {
    local pods=$shared/public/gpu/openb_pod_list_gpuspec33.csv
    local nodes=$shared/public/gpu/openb_node_list_all_node.csv policy

    time_textbook 10
    for policy in easy fairshare; do
        report_replay "Curie, $policy" "$shared/public/swf/CEA-Curie-2011-2.1-cln.swf.gz" --policy "$policy"
        report_replay "Alibaba, $policy" "$pods" --site "$nodes" --policy "$policy"
    done
}
