/* Writes the town as OSM XML: a node for each junction and a way for each street, and then the river. */
#include "town.h"

static constexpr float river_step_m = 50;

static void write_node(FILE *file, size_t id, tsg_point at)
{
    double lon = 0, lat = 0;
    degrees_of(at, &lon, &lat);
    fprintf(file, " <node id=\"%zu\" version=\"1\" lat=\"%.7f\" lon=\"%.7f\"/>\n", id, lat, lon);
}

static void write_street(FILE *file, size_t id, const lane *street)
{
    static const char *const highways[] = {
        [RESIDENTIAL] = "residential", [TERTIARY] = "tertiary", [SECONDARY] = "secondary",
        [PRIMARY] = "primary",         [RING] = "trunk",        [ROUNDABOUT] = "primary"};
    const char *direction =
        street->kind == ROUNDABOUT ? "<tag k=\"junction\" v=\"roundabout\"/>" : "<tag k=\"oneway\" v=\"yes\"/>";
    fprintf(file,
            " <way id=\"%zu\" version=\"1\"><nd ref=\"%d\"/><nd ref=\"%d\"/><tag k=\"highway\" v=\"%s\"/>%s</way>\n",
            id, street->from + 1, street->to + 1, highways[street->kind], street->one_way ? direction : "");
}

void write_osm(const town *place, FILE *file)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<osm version=\"0.6\" generator=\"tsg-town\" copyright=\"A made-up town, from tsg's demo\">\n",
          file);
    for (size_t i = 0; i < place->junction_count; i++)
        if (place->junctions[i].in_network)
            write_node(file, i + 1, place->junctions[i].at);
    const float river_reach_m = 1.2F * place->radius_m;
    const size_t river_nodes = (size_t)(2 * river_reach_m / river_step_m), first_river_node = place->junction_count + 1;
    for (size_t i = 0; i < river_nodes; i++)
        write_node(file, first_river_node + i, river_at(place, (float)i * river_step_m - river_reach_m));

    for (size_t i = 0; i < place->lane_count; i++) {
        const lane *street = &place->lanes[i];
        if ((street->one_way || street->from < street->to) && place->junctions[street->from].in_network &&
            place->junctions[street->to].in_network)
            write_street(file, i + 1, street);
    }
    fprintf(file, " <way id=\"%zu\" version=\"1\">", place->lane_count + 1);
    for (size_t i = 0; i < river_nodes; i++)
        fprintf(file, "<nd ref=\"%zu\"/>", first_river_node + i);
    fputs("<tag k=\"waterway\" v=\"river\"/></way>\n</osm>\n", file);
}
