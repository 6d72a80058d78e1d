#include "cli/site_how.h"

#include <strings.h>

#include "replay/oarstat.h"
#include "replay/sacct_columns.h"

static const char slurm_script[] =
    "# Run these as root or as Slurm's admin. They change nothing in Slurm.\n"
    "mkdir -p site\n"
    "export SLURM_TIME_FORMAT=%s\n"
    "scontrol show config > site/config.txt\n"
    "scontrol -a show nodes > site/nodes.txt\n"
    "scontrol -a show partitions > site/partitions.txt\n"
    "scontrol show reservations > site/reservations.txt\n"
    "cluster=$(sed -n 's/^ClusterName *= *//p' site/config.txt)\n"
    "sacctmgr dump \"$cluster\" file=site/accounts.cfg\n"
    "sacctmgr -P show qos > site/qos.txt\n"
    "sacctmgr -P show events start=now-90days > site/events.txt\n"
    "sacctmgr -P show reservations start=now-90days "
    "format=Cluster,Name,NodeName,Start,End,Flags,TRES > "
    "site/past-reservations.txt\n" SACCT_EXPORT_COMMAND " > history.txt\n"
    "# Then: evenq validate history.txt --site site\n";

/* The rest of oar.conf holds the database's passwords. */
static const char oar_script[] =
    "# Run these as root on OAR's server. They change nothing in OAR, and copy no password.\n"
    "mkdir -p site\n"
    "oarnodes -J > site/oarnodes.json\n"
    "oarnotify -l > site/queues.txt\n"
    "grep -E '^(SCHEDULER_|OARSUB_|QUOTAS|WALLTIME_|DEFAULT_JOB_WALLTIME|ENERGY_SAVING_INTERNAL)' "
    "/etc/oar/oar.conf > site/oar.conf\n"
    "if grep -qs '^[^#]*Gantt_quotas' /etc/oar/scheduler_quotas.conf; then\n"
    "    cp /etc/oar/scheduler_quotas.conf site/\n"
    "fi\n" OARSTAT_EXPORT_COMMAND " > history.json\n"
    "# Then: evenq validate history.json --site site\n";

const char *site_export_script(const char *scheduler)
{
    if (strcasecmp(scheduler, "slurm") == 0)
        return slurm_script;
    return strcasecmp(scheduler, "oar") == 0 ? oar_script : NULL;
}
