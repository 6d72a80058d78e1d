# shellcheck shell=bash disable=SC2034,SC2154 # Shares its variables with run, which sources it.
#
# A benchmark is a line in ROWS and a function row_NAME. That function runs in a scratch folder: it
# makes its input, calls `timed` for the yardstick and for the subject, and dies on a wrong result.

ROWS+=(
    # name, times faster than the yardstick, peak MB or -, title
    "generate  1   -    generating a million jobs, against simulating them under fairshare"
    "read   0.334 3000  summing up ten million rows of sacct -P, against mawk summing one column"
)

row_generate() {
    local site=thoth-gpu count=1000000

    timed subject "evenq generate" "$evenq" generate --site "$site" --count "$count" -o trace.csv
    timed yardstick "evenq simulate --policy fairshare" \
        "$evenq" simulate trace.csv --site "$site" --policy fairshare --json

    grep -qE "\"jobs\": *$count\b" yardstick.out || die "$PWD/trace.csv does not hold $count jobs"
}

# The bars are three times mawk's time, and 300 bytes a job.
row_read() {
    local make_inputs=$shared/bench/make-inputs.py count=10000000 gpu_hours

    [[ -f $make_inputs ]] || die "this row needs bench/ of the reference folder, which is not at $shared"
    if [[ ! -d year ]]; then
        echo "    writing the input, which takes minutes and is kept" >&2
        python3 -E "$make_inputs" year 50 unfinished
        mv unfinished year
    fi
    for _ in 1 2 3; do
        # shellcheck disable=SC2016 # The field is mawk's.
        timed yardstick mawk mawk -F'|' '{ sum += $8 } END { print sum }' year/sacct.txt
        timed subject "evenq history" "$evenq" history year/sacct.txt --site year/site --json
    done

    grep -qE "\"jobs\": *$count\b" subject.out || die "$PWD/subject.out does not show $count jobs"
    gpu_hours=$(grep -m1 -oP '"gpu_hours": *\K[0-9.e+]+' subject.out)
    mawk -F'|' -v told="$gpu_hours" '
        match($11, /gpu=[0-9]+/) { sum += substr($11, RSTART + 4, RLENGTH - 4) * ($7 - $6) }
        END { exit (sum - told * 3600) ^ 2 > 0.25 }' year/sacct.txt ||
        die "the GPU-hours in $PWD/subject.out are not those that mawk counts"
    echo "    the GPU-hours are those that mawk counts"
}
