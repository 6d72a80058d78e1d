# shellcheck shell=bash disable=SC2154
# Each target's first inputs, beside those of tests/data/fuzz, and its dictionary. They are written
# to the folder $seeds and the file $seeds.words. Files of ../shared are used where they exist.

readonly SEED_BYTES_MAX=20000
seed_count=0

# Standard input becomes a seed.
seed() {
    seed_count=$((seed_count + 1))
    cat >"$seeds/$seed_count"
}

# heads LINES FILE...: the first lines of each, plain or gzipped.
heads() {
    local file

    for file in "${@:2}"; do
        [[ ! -f $file ]] || seed < <(gzip -cdf "$file" | head -n "$1")
    done
}

whole() {
    heads "$SEED_BYTES_MAX" "$@"
}

# The files as one site's folder.
folder() {
    [[ ! -f ${1:-} ]] || seed < <(awk 'FNR == 1 && NR > 1 { printf "\f" } 1' "$@")
}

# Each line of standard input becomes a seed.
lines() {
    split --lines=1 --suffix-length=4 - "$seeds/line-$BASHPID-"
}

# blocks LANGUAGE PAGE...: the manual's examples.
blocks() {
    awk -v fence="\`\`\`$1" -v out="$seeds/block" '
        /^```/ { close(file); file = $0 == fence ? out (++count) : ""; next }
        file { print > file }' "${@:2}"
}

# The words in these sources' strings.
words() {
    grep -ohE '"[^"\\% ]{2,32}"' "$@" | sort -u >"$seeds.words"
}

seeds_values() {
    lines <tests/data/fuzz/values/good-lines
    words base/{dates,times,sizes}.c policies/config/values.c
}

seeds_expressions() {
    cat tests/data/fuzz/expressions/good-{lines,owners} | lines
    words policies/config/{formula_parse,oar_expr*,ask_oar*}.c
}

seeds_requests() {
    grep -ohE '(sbatch|srun|salloc|oarsub) -[^;|]*' tests/clients/*/*.txt | lines
    words policies/config/{sbatch*,oarsub,submission*,ask_oar*}.c
}

seeds_settings() {
    lines <tests/data/fuzz/settings/good-lines
    sed -nE 's/^\| .([a-z_]+\.[a-zA-Z_.]+). \| .([a-z0-9_.]*).*/\1=\2/p' docs/settings.md |
        sed s/TYPE/a100/ | lines
    words policies/config/{setting*,limit_rules}.c sim/testbed/{dimension,metric}.c
}

seeds_site_yaml() {
    whole policies/config/sites/*.yaml tests/clients/*/site.yaml tests/data/stored/site-*.yaml
    blocks yaml docs/{sites,policies,cookbook}.md
    words policies/config/{site_yaml*,settings_table,limit_rules}.c
}

seeds_slurm_site() {
    local file

    folder tests/data/exports/site/*
    folder tests/data/exports/commands/*
    heads 40 tests/data/exports/{site,commands,one-line,listings}/* ../shared/public/conf/*/*
    for file in tests/data/exports/listings/* tests/data/exports/site/{dump.cfg,qos.txt,gres.conf}; do
        folder tests/data/exports/site/slurm.conf "$file"
    done
    for file in ../shared/slurm/runs/[de]-*/site; do
        folder "$file"/*
    done
    words policies/config/{slurm*,scontrol,sinfo*,sacctmgr*}.c
}

seeds_oar_site() {
    local file

    whole tests/data/exports/oar/*
    for file in ../shared/oar/runs/{quota,karma}*/site/{*.conf,*.txt}; do
        folder tests/data/exports/oar/oarnodes.txt <(grep -v '^#' "$file")
    done
    words policies/config/oar{_nodes,_quotas,_resources*,_site,nodes*}.c
}

seeds_description() {
    whole workloads/presets/*.yaml
    blocks yaml docs/workloads.md
    words workloads/description*.c
}

seeds_sacct() {
    whole tests/data/cases/*
    heads 6 tests/data/sacct-mixed.txt examples/*/sacct.txt ../shared/slurm/runs/e-mixed/exports/*.txt \
        ../shared/public/sacct/*.{psv,log,txt}
    words replay/{sacct*,detect}.c
}

seeds_sacct_json() {
    whole tests/data/cases/json-drift.txt ../shared/public/sacct/*.json
    words replay/sacct_json.c
}

seeds_oarstat() {
    whole tests/data/cases/oar-*
    # Cut after a whole job, so that the file can be closed.
    seed < <(gzip -cd tests/data/oarstat-mixed.json.gz |
        awk '/^   },?$/ && ++jobs == 3 { print "}}"; exit } 1')
    heads 120 ../shared/oar/dialects/* ../shared/oar/runs/mixed/exports/*
    words replay/{oarstat*,oar_units}.c
}

seeds_swf() {
    heads 40 ../shared/public/swf/*
    seed < <(gzip <tests/data/fuzz/swf/good-log)
    seed < <(iconv -t UTF-16 <tests/data/fuzz/swf/good-log)
    words replay/swf*.c
}

seeds_scenario() {
    blocks csv docs/*.md
    words replay/scenario*.c policies/config/{sbatch*,oarsub}.c
}

seeds_tables() {
    heads 4 ../shared/public/sacct/*.csv* ../shared/public/gpu/openb_pod*
    words replay/{mapp*,owners,csv*}.c
}

seeds_stored() {
    whole tests/data/stored/{run,journal}-*
    words sim/ledger*.c replay/ledger*.c workloads/history.c policies/reasons.c
}

seeds_protocol() {
    words real/controller/{call*,nodes,attempts,streams}.c policies/config/{sbatch*,oarsub}.c
}

seeds_commands() {
    lines <tests/data/fuzz/commands/good-lines
    grep -ohE '(s(queue|info|acct|control|prio|share|cancel)|oar(stat|nodes|del)) [^;|]*' \
        tests/clients/*/*.txt | sort -u | lines
    words real/client/{s*,oar*,table,flags}.c
}

seeds_flags() {
    words cli/options.c tests/fuzz/flags.c
}

seeds_extremes() {
    local count

    for count in {10..200..2}; do
        seed < <(head -c "$count" /dev/urandom)
    done
    words policies/config/settings_table.c
}

seeds_outputs() {
    seed < <(echo scontrol && cat tests/data/exports/commands/config.txt)
    words real/agent/gpu_listing.c replay/shadow_read.c base/times.c
}

seeds_agent() {
    lines <tests/data/fuzz/agent/good-messages
    words real/agent/{plan,stream,environment}.c
}

seeds_sweep() {
    whole tests/data/stored/sweep-*
    words sim/testbed/sweep_file.c cli/sweep_results.c tests/fuzz/sweep.c
}
