// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "uncore/cmn.h"
#include "uncore/event.h"
#include "uncore/units.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

/* -ENOENT if the PMU has no such file. The list may be empty. */
static int read_cpus(const struct pmux_pmu *pmu, const char *file, struct pmux_cpus *cpus)
{
	char *text = pmux_pmu_read(pmu, "%s", file);
	int ret = !text ? -ENOENT : *text ? pmux_cpus_parse(text, cpus) : 0;

	free(text);
	return ret;
}

/*
 * A driver moves each event to a CPU of its cpumask, so one opened on every CPU would be counted
 * many times over. A PMU without a cpumask has counters for each CPU, but for the DMC-620 of
 * older kernels.
 */
static int choose_cpus(const struct pmux_pmu *pmu, struct pmux_cpus *cpus)
{
	int ret = read_cpus(pmu, "cpumask", cpus);
	struct pmux_cpus online = {};

	if (ret != -ENOENT)
		return ret;
	if (pmux_uncore_unit_of(pmu->name) != PMUX_UNCORE_DMC620)
		return pmux_cpus_online(cpus);
	ret = pmux_cpus_online(&online);
	if (!ret)
		pmux_cpus_add(cpus, pmux_cpus_next(&online, 0));
	return ret;
}

static int add_attrs(struct pmux_uncore_instance *instance, struct pmux_encoding *encoding)
{
	char *text = pmux_pmu_read(instance->pmu, "type");
	struct pmux_cpus cpus = {};
	u64 type = 0;
	bool understood = text && !pmux_parse_u64(text, &type) && type <= UINT32_MAX &&
			  !choose_cpus(instance->pmu, &cpus);

	free(text);
	if (!understood)
		return pmux_encoding_fail(encoding, EPROTO,
					  "cannot understand the type or cpumask in " PMUX_PMU_DIRECTORY "/%s",
					  instance->pmu->name);
	if (!pmux_cpus_count(&cpus))
		return pmux_encoding_fail(encoding, ENODEV, "all the CPUs that can read %s are offline",
					  instance->pmu->name);
	pmux_for_each_cpu(cpu, &cpus) {
		struct pmux_uncore_attr *attr = pmux_array_push(instance->attrs, instance->nr_attrs);

		attr->type = type;
		attr->cpu = cpu;
		memcpy(attr->config, encoding->config, sizeof(attr->config));
	}
	return 0;
}

/* A watchpoint for each port, in place of the one attr that a mesh has. */
static int spread_over_ports(struct pmux_pmu *mesh, const struct pmux_cmn_ports *ports,
			     struct pmux_uncore_instance *instance, struct pmux_encoding *encoding)
{
	struct pmux_uncore_instance whole = { .pmu = mesh };
	struct pmux_term_field crosspoint, port;
	int ret = add_attrs(&whole, encoding);

	if (ret)
		return ret;
	ret = pmux_term_field(mesh, "nodeid", &crosspoint) ?: pmux_term_field(mesh, "wp_dev_sel", &port);
	for (size_t i = 0; !ret && whole.nr_attrs && i < ports->count; i++) {
		struct pmux_uncore_attr *attr = pmux_array_push(instance->attrs, instance->nr_attrs);

		*attr = *whole.attrs;
		ret = pmux_term_set(crosspoint, ports->list[i].crosspoint, attr->config) ?:
		      pmux_term_set(port, ports->list[i].port, attr->config);
	}
	free(whole.attrs);
	return ret ? pmux_encoding_fail(encoding, EPROTO, "the map of %s does not fit its terms",
					mesh->name) : 0;
}

static int encode_watchpoints(struct pmux_pmu *mesh, const struct pmux_spelling *spelling,
			      struct pmux_uncore_instance *instance, struct pmux_encoding *encoding)
{
	char *terms = pmux_format("%s,bynodeid,nodeid=0,wp_dev_sel=0", spelling->terms);
	struct pmux_cmn_ports ports = {};
	int ret = pmux_terms_encode(mesh, terms, encoding) ?:
		  pmux_cmn_find_ports(mesh, spelling->ports, &ports, encoding) ?:
		  spread_over_ports(mesh, &ports, instance, encoding);

	free(ports.list);
	free(terms);
	return ret;
}

static int encode(struct pmux_pmu *pmu, const struct pmux_spelling *spelling,
		  struct pmux_uncore_instance *instance, struct pmux_encoding *encoding)
{
	bool is_mesh = pmux_uncore_unit_of(pmu->name) == PMUX_UNCORE_CMN;

	if (spelling->ports && !is_mesh)
		return pmux_encoding_fail(encoding, EINVAL, "only a CMN's watchpoints take ports");
	if (spelling->ports)
		return encode_watchpoints(pmu, spelling, instance, encoding);
	return pmux_terms_encode(pmu, spelling->terms, encoding) ?:
	       (is_mesh ? pmux_cmn_check_node(pmu, encoding) : 0) ?: add_attrs(instance, encoding);
}

static int add_instance(struct pmux_uncore_event *event, struct pmux_pmu *pmu)
{
	const struct pmux_count_measure *measure = &event->last.measure;
	struct pmux_uncore_instance instance = { .pmu = pmu };
	int ret = encode(pmu, &event->spelling, &instance, &event->last);

	if (!ret && event->nr_instances &&
	    (measure->scale != event->measure.scale || strcmp(measure->unit, event->measure.unit) != 0))
		ret = pmux_encoding_fail(&event->last, EINVAL,
					 "%s and %s count it in different units; name one PMU",
					 event->instances->pmu->name, pmu->name);
	if (ret) {
		free(instance.attrs);
		return ret;
	}
	event->measure = *measure;
	*pmux_array_push(event->instances, event->nr_instances) = instance;
	return 0;
}

static bool serves_any(const struct pmux_pmu *dsu, const struct pmux_cpus *cpus)
{
	struct pmux_cpus cluster = {};

	if (read_cpus(dsu, "associated_cpus", &cluster))
		return true;
	pmux_for_each_cpu(cpu, &cluster)
		if (pmux_cpus_has(cpus, cpu))
			return true;
	return false;
}

static bool is_chosen(const struct pmux_uncore *uncore, const struct pmux_pmu *pmu)
{
	struct pmux_pmus earlier = { uncore->pmus.list, pmu - uncore->pmus.list };
	enum pmux_uncore_unit unit = pmux_uncore_unit_of(pmu->name);

	if (unit == PMUX_UNCORE_DSU && uncore->cpus)
		return serves_any(pmu, uncore->cpus);
	if (unit == PMUX_UNCORE_DMC620 && uncore->dmcs)
		return pmux_cpus_has(uncore->dmcs, pmux_uncore_unit_count(&earlier, unit));
	return true;
}

static int no_such_pmu(const struct pmux_pmus *pmus, const char *typed,
		       struct pmux_encoding *encoding)
{
	enum pmux_uncore_unit unit = pmux_uncore_unit_of(typed);
	struct pmux_suggest suggest = { .typed = typed };

	if (unit != PMUX_UNCORE_OTHER && !pmux_uncore_unit_count(pmus, unit)) {
		char *lack = pmux_uncore_unit_lack(unit);
		int ret = pmux_encoding_fail(encoding, ENODEV, "%s", lack);

		free(lack);
		return ret;
	}
	pmux_array_for_each(pmu, pmus->list, pmus->count)
		pmux_suggest_offer(&suggest, pmu->name);
	return pmux_encoding_fail(encoding, ENOENT,
				  "this machine has no PMU called '%.64s'.%s 'pmux list' shows them all.",
				  typed, pmux_suggest_text(&suggest));
}

/* The one PMU that @typed names in full, or NULL. */
static struct pmux_pmu *named_pmu(const struct pmux_pmus *pmus, const char *typed)
{
	struct pmux_pmu *found = NULL;

	pmux_array_for_each(pmu, pmus->list, pmus->count) {
		if (!strcasecmp(pmu->name, typed))
			return pmu;
		if (!strcasecmp(pmu->linux_name, typed))
			found = pmu;
	}
	return found;
}

static int bind_family(const struct pmux_uncore *uncore, struct pmux_uncore_event *event)
{
	const struct pmux_spelling *spelling = &event->spelling;
	size_t covered = 0;
	int ret = 0;

	pmux_array_for_each(pmu, uncore->pmus.list, uncore->pmus.count) {
		if (spelling->pmu ? !pmux_spelling_covers(spelling, pmu) :
				    !pmux_pmu_names_find(pmux_pmu_events(pmu), spelling->terms))
			continue;
		covered++;
		if (!is_chosen(uncore, pmu))
			continue;
		ret = add_instance(event, pmu);
		/* Others may have the event, the node, or a CPU online. */
		if (ret && ret != -ENOENT && ret != -ENXIO && ret != -ENODEV)
			return ret;
	}
	event->is_partial = event->nr_instances < covered;
	if (event->nr_instances)
		return 0;
	if (!covered)
		return no_such_pmu(&uncore->pmus, spelling->pmu ?: spelling->terms, &event->last);
	return ret ?: pmux_encoding_fail(&event->last, ENODEV,
					 "none of its PMUs is among those of the chosen CPUs or of --dmc");
}

int pmux_uncore_event_bind(const struct pmux_uncore *uncore, const char *text,
			   struct pmux_uncore_event *event)
{
	struct pmux_pmu *named;
	int ret;

	*event = (struct pmux_uncore_event){};
	ret = pmux_spelling_parse(text, &event->spelling, &event->last);
	if (ret)
		return ret;
	named = event->spelling.pmu ? named_pmu(&uncore->pmus, event->spelling.pmu) : NULL;
	return named ? add_instance(event, named) : bind_family(uncore, event);
}

void pmux_uncore_event_free(struct pmux_uncore_event *event)
{
	pmux_array_for_each(instance, event->instances, event->nr_instances)
		free(instance->attrs);
	free(event->instances);
	pmux_spelling_free(&event->spelling);
}

bool pmux_uncore_is_lack(int error)
{
	return error == -ENODEV || error == -ENXIO || error == -EIO || error == -EPROTO;
}

int pmux_uncore_check_dmcs(const struct pmux_uncore *uncore)
{
	size_t count;
	char *lack;

	if (!uncore->dmcs)
		return 0;
	count = pmux_uncore_unit_count(&uncore->pmus, PMUX_UNCORE_DMC620);
	if (pmux_cpus_next(uncore->dmcs, count) == PMUX_MAX_CPUS)
		return 0;
	if (count)
		return pmux_fail(EINVAL, "--dmc: there is no controller %u; this machine's run from 0 to %zu",
				 pmux_cpus_next(uncore->dmcs, count), count - 1);
	lack = pmux_uncore_unit_lack(PMUX_UNCORE_DMC620);
	pmux_error("--dmc: %s", lack);
	free(lack);
	return -ENODEV;
}
