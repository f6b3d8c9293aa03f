/* Taxis get fares at a rate that follows the hour, drive them second by second, and log noisy fixes. */
#include "router.h"

#include <math.h>
#include <stdcountof.h>
#include <time.h>

static constexpr time_t first_monday = 1'772'409'600; /* 2 March 2026. */
static constexpr int hour_s = 3600;
static constexpr int day_s = 24 * hour_s;
static constexpr int fix_step_s = 5;
static constexpr float peak_fares_per_hour = 1.3F;
static constexpr float shortest_fare_m = 600; /* Less is walked. */
static constexpr float longest_fare_m = 8000; /* In a larger town, more is left to the trains. */
static constexpr float acceleration_m_s2 = 1.4F;
static constexpr float braking_m_s2 = 1.8F;
static constexpr float cornering_m_s = 4.5F;
static constexpr float creeping_m_s = 1; /* Up to a stop. */
static constexpr float gps_noise_m = 3;
static constexpr float gps_memory = 0.8F; /* The error drifts: this much of it lasts to the next fix. */

/* The places that fares cluster at, in town radii from the centre, from the busiest to the quietest. */
static const tsg_point hot_spots[] = {
    {0.02F, 0.08F},  /* The market square. */
    {-0.33F, 0.2F},  /* The station. */
    {0.5F, 0.42F},   /* The hospital. */
    {0.25F, -0.68F}, /* The campus. */
    {-0.7F, -0.15F}, /* The shopping centre. */
    {-0.2F, 0.72F},  /* The business park. */
};

typedef struct fleet {
    const town *place;
    router search;
    int hot_junctions[countof(hot_spots)];
    FILE *file;
    int vehicle, trip;
    tsg_random random;
} fleet;

static float bell(float hour, float peak, float width)
{
    const float off = remainderf(hour - peak, 24) / width;
    return expf(-off * off / 2);
}

static float hour_of(time_t time)
{
    return (float)(time % day_s) / hour_s;
}

/* From 0 to 1: two rush hours on weekdays, and late nights at the weekend. */
static float busyness(time_t time)
{
    const float hour = hour_of(time);
    if ((time - first_monday) / day_s % 7 >= 5)
        return 0.08F + 0.45F * bell(hour, 14, 4) + 0.45F * bell(hour, 23.5F, 2);
    return 0.05F + 0.35F * bell(hour, 14, 5) + 0.75F * bell(hour, 8.3F, 1) + 0.65F * bell(hour, 17.7F, 1.3F);
}

static float random_normal(tsg_random *random)
{
    const double radius = sqrt(-2 * log(1 - tsg_random_unit(random)));
    return (float)(radius * cos(2 * M_PI * tsg_random_unit(random)));
}

static int nearest_junction(const town *place, tsg_point at)
{
    int best = 0;
    for (int i = 1; i < (int)place->junction_count; i++)
        if (place->junctions[i].in_network &&
            distance_m(place->junctions[i].at, at) < distance_m(place->junctions[best].at, at))
            best = i;
    return best;
}

/* At a hot spot, or a few streets from it. */
static int pick_hot_spot(fleet *taxis)
{
    const town *place = taxis->place;
    const double rank = tsg_random_unit(&taxis->random);
    int at = taxis->hot_junctions[(size_t)(pow(rank, 1.4) * countof(hot_spots))];
    while (tsg_random_unit(&taxis->random) < 0.6) {
        int exit = place->junctions[at].first_exit;
        while (place->lanes[exit].next_exit >= 0 && tsg_random_unit(&taxis->random) < 0.6)
            exit = place->lanes[exit].next_exit;
        if (place->junctions[place->lanes[exit].to].in_network)
            at = place->lanes[exit].to;
    }
    return at;
}

static int pick_end(fleet *taxis, float hot_share)
{
    if (tsg_random_unit(&taxis->random) < hot_share)
        return pick_hot_spot(taxis);
    for (;;) {
        const int home = (int)tsg_random_below(&taxis->random, taxis->place->junction_count);
        if (taxis->place->junctions[home].in_network && !taxis->place->junctions[home].on_main_road)
            return home;
    }
}

/* Mornings flow from homes to the hot spots, and evenings back. */
static void pick_route(fleet *taxis, time_t departure)
{
    const float inbound = 0.3F * (bell(hour_of(departure), 8, 2.5F) - bell(hour_of(departure), 19, 3));
    int from = 0, to = 0;
    for (float fare_m = 0; fare_m < shortest_fare_m || fare_m > longest_fare_m;) {
        from = pick_end(taxis, 0.6F - inbound);
        to = pick_end(taxis, 0.5F + inbound);
        fare_m = distance_m(taxis->place->junctions[from].at, taxis->place->junctions[to].at);
    }
    find_route(&taxis->search, from, to, nn_random_bits(taxis->random.key, 0));
}

typedef struct car {
    time_t time, departure;
    float speed_m_s, along_m; /* From the start of the lane. */
    tsg_point error;
} car;

static void log_fix(fleet *taxis, car *taxi, tsg_point at)
{
    const float fresh_m = gps_noise_m * sqrtf(1 - gps_memory * gps_memory);
    taxi->error.x_m = gps_memory * taxi->error.x_m + fresh_m * random_normal(&taxis->random);
    taxi->error.y_m = gps_memory * taxi->error.y_m + fresh_m * random_normal(&taxis->random);
    double lon = 0, lat = 0;
    degrees_of((tsg_point){at.x_m + taxi->error.x_m, at.y_m + taxi->error.y_m}, &lon, &lat);
    char text[32] = "";
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&taxi->time, &(struct tm){}));
    fprintf(taxis->file, "taxi-%d,%d,%s,%.6f,%.6f\n", taxis->vehicle + 1, taxis->trip + 1, text, lon, lat);
}

static void pass_second(fleet *taxis, car *taxi, tsg_point at)
{
    if ((taxi->time - taxi->departure) % fix_step_s == 0)
        log_fix(taxis, taxi, at);
    taxi->time++;
}

/* How long the taxi stands at the end of `street`. Lights hold it most often where it changes road, and in the rush. */
static int wait_s(fleet *taxis, const lane *street, const lane *next, float rush)
{
    if (!next)
        return 2 * fix_step_s;
    const bool joins_main_road = next->kind != street->kind && next->kind >= SECONDARY;
    const float chance = (joins_main_road ? 0.4F : street->kind == RING ? 0 : 0.03F) * (0.6F + rush);
    return tsg_random_unit(&taxis->random) < chance ? (int)random_between(&taxis->random, 3, 35) : 0;
}

static bool turns_sharply(tsg_point a, tsg_point b, tsg_point c)
{
    return distance_m(a, c) < 0.92F * (distance_m(a, b) + distance_m(b, c)); /* By over 45 degrees. */
}

/* `next` is null on the last street. */
static void drive_street(fleet *taxis, car *taxi, const lane *street, const lane *next)
{
    const junction *junctions = taxis->place->junctions;
    const tsg_point from = junctions[street->from].at, to = junctions[street->to].at;
    const float rush = busyness(taxi->time), length_m = distance_m(from, to);
    const float cruise_m_s =
        speed_limit_m_s(street->kind) * (1 - 0.3F * rush) * random_between(&taxis->random, 0.85F, 1.15F);
    const int stand_s = wait_s(taxis, street, next, rush);
    float exit_m_s = creeping_m_s;
    if (next && stand_s == 0)
        exit_m_s = turns_sharply(from, to, junctions[next->to].at) ? cornering_m_s : cruise_m_s;

    while (taxi->along_m < length_m) {
        const float share = taxi->along_m / length_m;
        pass_second(taxis, taxi,
                    (tsg_point){from.x_m + share * (to.x_m - from.x_m), from.y_m + share * (to.y_m - from.y_m)});
        const float can_brake_m_s = sqrtf(exit_m_s * exit_m_s + 2 * braking_m_s2 * (length_m - taxi->along_m));
        taxi->speed_m_s = fminf(fminf(taxi->speed_m_s + acceleration_m_s2, cruise_m_s), can_brake_m_s);
        taxi->along_m += taxi->speed_m_s;
    }
    taxi->along_m -= length_m;
    for (int i = 0; i < stand_s; i++) {
        taxi->speed_m_s = taxi->along_m = 0;
        pass_second(taxis, taxi, to);
    }
}

/* Returns the time of arrival. */
static time_t drive_fare(fleet *taxis, time_t departure)
{
    pick_route(taxis, departure);
    const router *search = &taxis->search;
    const lane *lanes = taxis->place->lanes;
    car taxi = {.time = departure, .departure = departure};
    for (int i = 0; i < search->route_length; i++)
        drive_street(taxis, &taxi, &lanes[search->route[i]],
                     i + 1 < search->route_length ? &lanes[search->route[i + 1]] : nullptr);
    taxis->trip++;
    return taxi.time;
}

/* Calls come at the peak rate, and each is real with the hour's busyness: a Poisson process, thinned. */
static void work_shifts(fleet *taxis, int days)
{
    const time_t end = first_monday + (time_t)days * day_s;
    for (time_t time = first_monday;;) {
        time += 60 + (time_t)(-log(1 - tsg_random_unit(&taxis->random)) * hour_s / peak_fares_per_hour);
        if (time >= end)
            return;
        if (tsg_random_unit(&taxis->random) < busyness(time))
            time = drive_fare(taxis, time);
    }
}

nn_status write_trips(const town *place, int vehicles, int days, FILE *file)
{
    fleet taxis = {.place = place, .file = file};
    for (size_t i = 0; i < countof(hot_spots); i++)
        taxis.hot_junctions[i] = nearest_junction(
            place, (tsg_point){hot_spots[i].x_m * place->radius_m, hot_spots[i].y_m * place->radius_m});
    const nn_status status = router_start(&taxis.search, place);
    fputs("vehicle,trip_id,time,lon,lat\n", file);
    for (; status == NN_OK && taxis.vehicle < vehicles; taxis.vehicle++) {
        taxis.random =
            (tsg_random){.key = nn_random_bits(tsg_random_key(place->seed, "fleet"), (uint64_t)taxis.vehicle)};
        work_shifts(&taxis, days);
    }
    router_end(&taxis.search);
    return status;
}
