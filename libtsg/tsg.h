/* libtsg: learns from GPS trips and a map, and makes new trips.
 *
 *     tsg_model_load(context, "city.tsg", &model);
 *     tsg_sampler_create(model, &(tsg_sample_options){.seed = 1}, &sampler);
 *     tsg_sampler_next(sampler, &trip);
 *
 * It works in a libnn context (see nn.h), which holds the allocator, the threads and the progress callback.
 *
 * Errors. A function that can fail returns an nn_status and leaves the cause in nn_error(). An object that it was to
 * make is then null. No pointer may be null unless its comment says so. Reading, training and evaluating report
 * progress, and return NN_CANCELLED soon after the callback asks for it.
 *
 * Ownership. Whatever a function gives through a pointer to a pointer is the caller's, and has a *_destroy that accepts
 * null, unless it is const or its comment says otherwise. The context must outlive all that is made in it. Arguments
 * are not kept unless a comment says so.
 *
 * Threads. Trips, maps, models and evaluations never change, so any number of threads may use one at once. Builders,
 * writers, outputs, samplers and fleets serve one thread at a time.
 *
 * The host. The library never prints, exits or aborts, and keeps no global state. It leaves the locale, the signal
 * handlers, rand() and the floating-point mode alone, and its files are the same in every locale.
 *
 * Units. Places are WGS 84 degrees, and times are Unix seconds. Other names end in their unit: _s, _m, _deg. Texts are
 * UTF-8.
 *
 * This header is C11, C23 and C++11. Link with `pkg-config --cflags --libs tsg`.
 */
#ifndef TSG_H
#define TSG_H

#include "nn.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* `east` is less than `west` for a box across the 180th meridian. */
typedef struct tsg_box {
    double west, south, east, north;
} tsg_box;

typedef struct tsg_fix {
    double time_s, lon, lat;
} tsg_fix;

/* One trip in memory. */
typedef struct tsg_trip {
    const char *vehicle; /* Null where it is not known. */
    const tsg_fix *fixes;
    size_t fix_count;
} tsg_trip;

/* ---- Files ---- */

/* Every path that is read may be gzip, or "-" for standard input. Every path that is written is a tsg_output. */

typedef enum tsg_file_kind { TSG_FILE_TRIPS, TSG_FILE_MAP, TSG_FILE_PICTURE, TSG_FILE_MODEL } tsg_file_kind;

/* Tells by the first bytes. A pipe cannot be read twice, so it is taken for trips, as is any unknown format. */
NN_CHECKED nn_status tsg_file_kind_of(nn_context *context, const char *path, tsg_file_kind *kind);

/* A file that appears whole or not at all: it is written under another name, and renamed when it is committed.
 * A name that ends in .gz is compressed. "-" is standard output; it, pipes and devices are written directly, and a
 * host that ignores SIGPIPE gets an error when a pipe is closed. */
typedef struct tsg_output tsg_output;

typedef enum tsg_access { TSG_ACCESS_USUAL, TSG_ACCESS_OWNER_ONLY } tsg_access;

/* For use before long work: fails if `path` cannot be written, or is the same file as one of `others` (the inputs and
 * the other outputs, which need not exist; null ones are skipped). */
NN_CHECKED nn_status tsg_output_check(nn_context *context, const char *path, const char *const *others, size_t count);

NN_CHECKED nn_status tsg_output_open(nn_context *context, const char *path, tsg_access access, tsg_output **output);
NN_CHECKED nn_status tsg_output_write(tsg_output *output, const void *bytes, size_t size);
/* The same file for stdio calls. Their errors are reported by the next write or by the commit. Do not close it. */
FILE *tsg_output_stream(tsg_output *output);
/* Finds any error of writing, but does not yet commit. Of several outputs, close all before you commit any. */
NN_CHECKED nn_status tsg_output_close(tsg_output *output);
NN_CHECKED nn_status tsg_output_commit(tsg_output *output);
/* Discards what was written, unless it was committed. */
void tsg_output_destroy(tsg_output *output);

/* ---- Trips ---- */

/* Cleaned trips, in an order that does not depend on the order in which they came. */
typedef struct tsg_trips tsg_trips;

typedef enum tsg_date_order { TSG_DATE_AUTO, TSG_DATE_DMY, TSG_DATE_MDY, TSG_DATE_YMD } tsg_date_order;

/* Training needs clean trips. The other two ways are for tsg_evaluate(), where a fault must not go unseen. */
typedef enum tsg_cleaning {
    TSG_CLEAN,
    TSG_KEEP_FAULTS, /* A trip with an id keeps its jumps and its bad fixes, which lie at 0,0. A log is still cleaned.
                      */
    TSG_AS_WRITTEN,  /* So does a log. No trip is left out, one with an id is cut only at a gap of a day, and times may
                        be lacking. */
} tsg_cleaning;

/* Zero is the default of each. Files that tsg wrote heed only the time zone and the cleaning. */
typedef struct tsg_read_options {
    const char *columns;       /* Roles in column order, "vehicle,time,lon,lat", or by name, "lon=X,lat=Y". */
    tsg_date_order date_order; /* For dates such as 03/04/2013. */
    /* Such as "Europe/Lisbon" or "+02:00": for times without an offset, and for a model's daily patterns. Default: UTC.
     */
    const char *timezone;
    double input_step_s;   /* Between the points of a polyline. Default: 15. */
    double gap_s;          /* A longer time without a fix ends a trip. Default: 300. */
    double stay_s;         /* Standing for longer ends a trip, in a log that marks no trips. Default: 300. */
    bool vehicle_per_file; /* The file's name is the vehicle id. */
    tsg_cleaning cleaning;
    /* Bounds the memory, at about 40 bytes each for reading and training: of more fixes, only a fair sample of the
     * trips is kept. Each trip counts for 8 more. Only with TSG_CLEAN. Default: no limit. */
    uint64_t max_fixes;
} tsg_read_options;

/* Reads CSV with one fix or one trip a row, GPX, GeoJSON and GeoLife .plt files, or folders of them. `options` may be
 * null. In a team, every rank calls it with the same files, reads a part, and gets all the trips. */
NN_CHECKED nn_status tsg_trips_read(nn_context *context, const char *const *paths, size_t path_count,
                                    const tsg_read_options *options, tsg_trips **trips);
void tsg_trips_destroy(tsg_trips *trips);

/* Collects trips from memory. They are copied, and cleaned like those of a file. Of `options`, which may be null, only
 * `timezone`, `gap_s`, `cleaning` and `max_fixes` count. After tsg_builder_finish(), a builder can only be destroyed.
 */
typedef struct tsg_builder tsg_builder;

NN_CHECKED nn_status tsg_builder_create(nn_context *context, const tsg_read_options *options, tsg_builder **builder);
NN_CHECKED nn_status tsg_builder_add(tsg_builder *builder, const tsg_trip *trip);
NN_CHECKED nn_status tsg_builder_finish(tsg_builder *builder, tsg_trips **trips);
void tsg_builder_destroy(tsg_builder *builder);

/* Why input was left out. */
typedef enum tsg_drop {
    TSG_DROP_UNREADABLE_ROWS,   /* Too few columns, or a time or polyline that cannot be read. */
    TSG_DROP_BAD_FIXES,         /* Empty, not a number, out of range, or 0,0. */
    TSG_DROP_REPEATED_FIXES,    /* The same place and time again. */
    TSG_DROP_CONFLICTING_FIXES, /* Another place at the same time. */
    TSG_DROP_JUMPS,             /* Fixes that no vehicle could have reached. */
    TSG_DROP_UNOCCUPIED_FIXES,  /* The occupancy column says that the vehicle was empty. */
    TSG_DROP_PARKED_FIXES,      /* Within a long stay between two trips of a log. */
    TSG_DROP_SHORT_TRIPS,       /* Fewer than two fixes. */
    TSG_DROP_GAPPY_TRIPS,       /* Marked as missing some points, so that their times are not known. */
    TSG_DROP_COUNT
} tsg_drop;

/* "unreadable_rows", and so on. */
const char *tsg_drop_name(tsg_drop reason);

typedef struct tsg_trips_summary {
    size_t trips, fixes, vehicles; /* No vehicles: the data has no vehicle ids. */
    tsg_box extent;                /* Of all trips but the strays, which go far from the rest. */
    tsg_box box;   /* That, rounded outward so that it shows no real fix: the default area of a model. */
    size_t strays; /* Trips that leave the box. */
    double first_time_s, last_time_s;
    double median_step_s;
    double kept_share;    /* Of the input's trips. Under 1 if it was past `max_fixes`. */
    const char *timezone; /* Empty if none was given. It lives as long as the trips. */
    size_t dropped[TSG_DROP_COUNT];
} tsg_trips_summary;

NN_CHECKED nn_status tsg_trips_summarize(const tsg_trips *trips, tsg_trips_summary *summary);

/* Calls `visit` for each trip in order of departure, until it fails. The trip has no vehicle, and lasts for the call.
 */
NN_CHECKED nn_status tsg_trips_visit(const tsg_trips *trips, nn_status (*visit)(void *data, const tsg_trip *trip),
                                     void *data);

/* These three make selections, which share the fixes of `trips`: it must outlive them. */

/* The trips that lie wholly inside `box`. There may be none. */
NN_CHECKED nn_status tsg_trips_inside(const tsg_trips *trips, tsg_box box, tsg_trips **inside);
/* `count` trips drawn at random, or all if there are no more. */
NN_CHECKED nn_status tsg_trips_pick(const tsg_trips *trips, size_t count, uint64_t seed, tsg_trips **picked);
/* Sets a tenth aside at random, by whole vehicles where there are 50 or more. */
NN_CHECKED nn_status tsg_trips_hold_out(const tsg_trips *trips, uint64_t seed, tsg_trips **rest, tsg_trips **held_out);

/* Streams trips to a tsg_output, numbered from 0 and with ISO 8601 times in UTC. A name that ends in .geojson or .json
 * gives GeoJSON, .gpx gives GPX, .xml gives SUMO's trips, and any other CSV: trip_id,time,lon,lat. `vehicle` is not
 * written. The file appears when the writer is finished. */
typedef struct tsg_writer tsg_writer;

/* Fails for a name whose extension stands for another format. */
NN_CHECKED nn_status tsg_writer_create(nn_context *context, const char *path, tsg_access access, tsg_writer **writer);
/* For a part of a stream, before any trip is added: the first gets this number. SUMO's trips cannot be in parts. */
NN_CHECKED nn_status tsg_writer_number_from(tsg_writer *writer, uint64_t first_id);
NN_CHECKED nn_status tsg_writer_add(tsg_writer *writer, const tsg_trip *trip);
/* Adds all of `trips`. If it is the first thing added and has vehicles, their numbers are written too. */
NN_CHECKED nn_status tsg_writer_add_all(tsg_writer *writer, const tsg_trips *trips);
/* Like tsg_output_close() and tsg_output_commit(). */
NN_CHECKED nn_status tsg_writer_close(tsg_writer *writer);
NN_CHECKED nn_status tsg_writer_finish(tsg_writer *writer);
void tsg_writer_destroy(tsg_writer *writer);

/* ---- Maps ---- */

typedef struct tsg_map tsg_map;

/* Picks the ways of a map that count as roads, and their one-way rules. */
typedef enum tsg_mode { TSG_CAR, TSG_BUS, TSG_BIKE, TSG_FOOT, TSG_MODE_COUNT } tsg_mode;

/* "car", "bus", "bike" or "foot". */
const char *tsg_mode_name(tsg_mode mode);

/* Reads OSM XML, OSM PBF or GeoJSON lines (each plain or gzip), or a PNG or JPEG with a world file beside it. The
 * content tells which. With a `box`, which may be null, only the roads in and near it are kept, and the map may come
 * out empty. */
NN_CHECKED nn_status tsg_map_read(nn_context *context, const char *path, const tsg_box *box, tsg_mode mode,
                                  tsg_map **map);
void tsg_map_destroy(tsg_map *map);

/* The texts live as long as the map. */
typedef struct tsg_map_summary {
    const char *format; /* "OSM XML", "OSM PBF", "GeoJSON", "PNG" or "JPEG". */
    const char *credit; /* To be shown wherever the map is. Empty where the file names nobody. */
    tsg_box extent;     /* Of the whole file, whatever box it was read with. */
    int width, height;  /* Of a picture, in pixels. 0 for a vector map, which has the rest instead. */
    tsg_mode mode;
    size_t roads, one_way_roads, nodes;
    double length_m;
    size_t other_ways;    /* Left out as no road for the mode: rails, buildings, footways. */
    size_t missing_nodes; /* Named by a road, which is cut there, but not in the file. 0 if read with a box. */
} tsg_map_summary;

tsg_map_summary tsg_map_summarize(const tsg_map *map);

/* ---- Pictures ---- */

typedef struct tsg_panel {
    const tsg_trips *trips;
    const char *title; /* UTF-8. May be null. */
} tsg_panel;

/* Zero is the default of each field. */
typedef struct tsg_draw_options {
    const tsg_box *box; /* Null: the area of the first panel's trips without strays, or else the map's. */
    int panel_size;     /* The longer side of a panel in pixels, 64 to 4096. Default: 1000. */
} tsg_draw_options;

/* Writes a PNG with the panels side by side, each with its trips on the map. With no panel it draws the map alone.
 * `map` and `options` may be null. */
NN_CHECKED nn_status tsg_draw(nn_context *context, const tsg_map *map, const tsg_panel *panels, int panel_count,
                              const tsg_draw_options *options, const char *path);

/* ---- Training ---- */

typedef struct tsg_model tsg_model;

/* All zeros are the defaults. */
typedef struct tsg_train_options {
    const char *preset; /* "default" (also for null), "paper" or "paper-full". */
    uint64_t seed;
    const tsg_box *box;          /* The model's area. Null: that of the trips, ignoring strays. */
    double effort;               /* Scales the number of training steps. 0 means 1. */
    const char *const *settings; /* Each is "NAME=VALUE", and changes one setting of the preset. */
    int setting_count;
    int min_support;        /* Trips that end where fewer vehicles do are left out. 0 means 5, and 1 keeps all. */
    bool independent_trips; /* Counts each trip as a vehicle. */
    bool keep_critics;      /* Also stores the networks that only training needs. */
    /* For the paper's presets: takes stage 2, with its settings, from this model of any area. May be null. */
    const tsg_model *stage2_from;
    /* A file for the state of the training, readable by its owner only, or null. It is written every `checkpoint_s` (0
     * means 30) and on cancelling. Remove it once the model is saved. */
    const char *checkpoint;
    double checkpoint_s;
    bool resume; /* Goes on from that file if it exists, and fails if it is of other data or settings. */
} tsg_train_options;

/* Fails with NN_ERROR_ARGUMENT where tsg_train() would for these options, before any file has to be read. */
NN_CHECKED nn_status tsg_train_check(nn_context *context, const tsg_train_options *options);
/* The same, and fails too if the map's file cannot be opened, or if `path` is null and the preset needs a map. */
NN_CHECKED nn_status tsg_train_check_map(nn_context *context, const tsg_train_options *options, const char *path);

/* The default preset finds the roads by itself if `map` is null or a picture. The model keeps no pointer to the trips,
 * the map or the options. The same input, options and thread count give the same model. Each network reports its steps
 * and losses as progress, and what is left out is told in messages. One that starts with "Warning:" should reach the
 * user. In a team (see nn_team), every rank calls it with the same trips, map and options, and gets the model. */
NN_CHECKED nn_status tsg_train(nn_context *context, const tsg_trips *trips, const tsg_map *map,
                               const tsg_train_options *options, tsg_model **model);
void tsg_model_destroy(tsg_model *model);

/* A model is one safetensors file. Its bytes live as long as the model. Saving replaces `path` whole or not at all. */
const void *tsg_model_bytes(const tsg_model *model, size_t *size);
NN_CHECKED nn_status tsg_model_save(const tsg_model *model, const char *path);

/* The file need not be trusted: a damaged one fails with NN_ERROR_DATA. Decoding keeps no pointer to `bytes`. */
NN_CHECKED nn_status tsg_model_load(nn_context *context, const char *path, tsg_model **model);
NN_CHECKED nn_status tsg_model_decode(nn_context *context, const void *bytes, size_t size, tsg_model **model);

typedef struct tsg_setting_value {
    const char *name, *meaning;
    double value;
} tsg_setting_value;

/* Its pointers live as long as the model. */
typedef struct tsg_model_info {
    int format_version;
    const char *preset;
    const char *map_credit; /* Empty if the map names none. It comes from a file, so escape it. */
    tsg_mode mode;          /* With which its map was read. */
    tsg_box box;
    uint64_t seed;
    double effort;
    int min_support;
    bool independent_trips, has_critics;
    int64_t trip_count;                  /* The trips that it learned from. */
    double period_start_s, period_end_s; /* Departures are drawn between these two whole hours of its clock. */
    const char *timezone;                /* Of that clock. Empty for UTC. */
    double step_s;                       /* The median time between fixes, unless another is asked for. */
    double trips_per_day;                /* The mean volume of a calendar. 0 for the paper's presets. */
    const tsg_setting_value *settings;
    int setting_count;
    const nn_archive *archive; /* Everything that the file holds. */
} tsg_model_info;

const tsg_model_info *tsg_model_describe(const tsg_model *model);

/* All zeros are the defaults. */
typedef struct tsg_transfer_options {
    const tsg_box
        *box; /* The area of another city. Null: the model's if the map has a road in it, or else the map's. */
    const char *timezone; /* The clock that daily patterns are to follow. Null: the model's. */
} tsg_transfer_options;

/* Makes a new model of the default preset, for other roads. In the model's area it keeps the demand and what was
 * learned of each road that is left. In another city it keeps the driving and the trips' lengths and times, and takes
 * open ends from the streets. It keeps no pointer to its arguments. `options` may be null. */
NN_CHECKED nn_status tsg_model_transfer(const tsg_model *model, const tsg_map *map, const tsg_transfer_options *options,
                                        tsg_model **moved);

/* ---- Requests ---- */

typedef struct tsg_place {
    double lon, lat;
} tsg_place;

/* What is given of a trip. What is left open follows the real trips that fit the rest. All zeros leave all open, and
 * the paper's presets take nothing else. */
typedef struct tsg_request {
    bool has_from, has_to, has_departure;
    tsg_place from, to; /* The trip starts, or ends, on a road near the place. */
    double departure_s; /* The time of its first fix, which need not lie in the training period. */
} tsg_request;

/* Fails with NN_ERROR_DATA for a place outside the model's box, or with no road within 300 m that can be both reached
 * and left. */
NN_CHECKED nn_status tsg_request_check(const tsg_model *model, const tsg_request *request);

/* Reads and checks a CSV file with one request a row, and any of the columns from_lon, from_lat, to_lon, to_lat and
 * depart. Empty cells are open. Free `*requests` with nn_free(). */
NN_CHECKED nn_status tsg_requests_read(const tsg_model *model, const char *path, tsg_date_order order,
                                       tsg_request **requests, size_t *count);

/* Reads a time as it may stand in a file of trips, or a date alone for its midnight. With no offset it is on the
 * model's clock. */
NN_CHECKED nn_status tsg_time_parse(const tsg_model *model, const char *text, tsg_date_order order, double *time_s);

/* A fleet's traffic on given days: as many trips as the model learned for those weekdays and hours. */
typedef struct tsg_calendar {
    double start_s;
    int days;     /* 0 means 1. */
    double scale; /* Multiplies the number of trips. 0 means 1. */
} tsg_calendar;

/* ---- Sampling ---- */

/* A stream of new trips, in constant memory. It makes them in batches, on all the context's threads. A sampler serves
 * one thread at a time, and any number of samplers may share a model, which must outlive them. */
typedef struct tsg_sampler tsg_sampler;

/* All zeros are the defaults. On one kind of processor, a model and these options fix every bit of every trip. The
 * paper's presets take only the first two. */
typedef struct tsg_sample_options {
    uint64_t seed;
    double step_s;       /* Even steps, from 0.1 to 3600 s. 0: gaps like the training data's, or 3 s for the paper's. */
    const double *noise; /* Scales the GPS noise, from 0 (exactly on the road) to 100. Null: 1. */
    tsg_request conditions;      /* For every trip, as far as its own request leaves them open. */
    const tsg_request *requests; /* If not null: one trip for each, in order. They must outlive the sampler. */
    size_t request_count;
    const tsg_calendar *calendar; /* If not null: its trips, in order of departure. Not with requests or a departure. */
} tsg_sample_options;

/* `options` may be null. All requests are checked here, before any trip is made. */
NN_CHECKED nn_status tsg_sampler_create(const tsg_model *model, const tsg_sample_options *options,
                                        tsg_sampler **sampler);
void tsg_sampler_destroy(tsg_sampler *sampler);

#define TSG_ENDLESS INT64_MAX

/* How many trips it makes in all: those of its requests or its calendar, or else TSG_ENDLESS. */
int64_t tsg_sampler_trip_count(const tsg_sampler *sampler);

/* The trip has no vehicle, and two fixes or more. They are valid until the sampler's next trip.
 * An open departure is a whole second in the training period. Asking for a trip after the last is an error. */
NN_CHECKED nn_status tsg_sampler_next(tsg_sampler *sampler, tsg_trip *trip);

/* Passes over some trips without making them, so that several samplers can each make a part of one stream. */
NN_CHECKED nn_status tsg_sampler_skip(tsg_sampler *sampler, int64_t count);

/* A trip's stay on one way of the map. */
typedef struct tsg_road_visit {
    int64_t way_id; /* OpenStreetMap's, where the map has such ids. */
    tsg_fix entry;  /* On the road's line, without GPS noise. */
    double length_m;
} tsg_road_visit;

/* The roads of the latest trip, in order, valid until the next trip. The paper's presets have none. */
NN_CHECKED nn_status tsg_sampler_route(tsg_sampler *sampler, const tsg_road_visit **visits, size_t *count);

/* Routes as CSV: trip_id,way_id,time,lon,lat,length_m. Commit and destroy the output like any other. */
NN_CHECKED nn_status tsg_routes_open(nn_context *context, const char *path, tsg_output **output);
NN_CHECKED nn_status tsg_routes_add(tsg_output *output, int64_t trip_id, const tsg_road_visit *visits, size_t count);

/* Of the dwell time that stage 1 made for the trips so far, the share (0 to 1) that the link's walk left out.
 * Only the paper's presets have such a walk; for the default preset it is 0. */
double tsg_sampler_dwell_left_out(const tsg_sampler *sampler);

/* Draws the latest trip at each step of its making, as numbered PNG files in `folder`, which is made if need be. */
NN_CHECKED nn_status tsg_sampler_explain(const tsg_sampler *sampler, const char *folder);

/* ---- Fleets ---- */

/* All the fixes of a sampler's trips in order of time, as a tracking server would get them. Each trip is a vehicle of
 * its own. Memory grows only with the number that are under way at once. The model must outlive it. */
typedef struct tsg_fleet tsg_fleet;

typedef struct tsg_fleet_fix {
    int64_t trip_id; /* From 0, in order of departure. Fixes of the same time come in this order. */
    tsg_fix fix;
    double speed_m_per_s; /* In a straight line since the trip's fix before, or for its first fix, until the next. */
    double heading_deg;   /* Likewise, clockwise from north and under 360. A standing vehicle keeps its heading. */
    bool is_first, is_last;
} tsg_fleet_fix;

/* `options` must have a calendar, or requests with departures in order. A sampler with them makes the same trips. */
NN_CHECKED nn_status tsg_fleet_create(const tsg_model *model, const tsg_sample_options *options, tsg_fleet **fleet);
void tsg_fleet_destroy(tsg_fleet *fleet);

bool tsg_fleet_is_done(const tsg_fleet *fleet);
/* Asking for a fix when it is done is an error. After any other, the call may be tried again. */
NN_CHECKED nn_status tsg_fleet_next(tsg_fleet *fleet, tsg_fleet_fix *next);

/* ---- Evaluation ---- */

/* How faithful, useful and private some sets of synthetic trips are, from any generator. */
typedef struct tsg_evaluation tsg_evaluation;

enum { TSG_MAX_CANDIDATES = 8 };

typedef struct tsg_candidate {
    const tsg_trips *trips; /* Read with TSG_AS_WRITTEN. */
    const char *name;       /* UTF-8, for the report. */
    const char *sha256;     /* Of its file, likewise. May be null. */
} tsg_candidate;

/* All zeros are the defaults. A score that needs what is not given is marked as missing. */
typedef struct tsg_eval_options {
    const tsg_trips *train; /* What the generators learned from. Trips that are also in `real` are taken out. */
    const tsg_map *map;
    const tsg_box *box;     /* Null: that of the real trips, ignoring strays. */
    double step_s;          /* Trips are resampled to it. 0: the real trips' median step. */
    int min_support;        /* A place that fewer vehicles use is rare. 0 means 5. */
    bool independent_trips; /* Counts each trip as a vehicle. */
    uint64_t seed;
} tsg_eval_options;

/* `real` are trips that no generator has seen; read them and `train` with TSG_KEEP_FAULTS. `options` may be null. The
 * candidates' texts and the map must outlive the evaluation. */
NN_CHECKED nn_status tsg_evaluate(nn_context *context, const tsg_candidate *candidates, int candidate_count,
                                  const tsg_trips *real, const tsg_eval_options *options, tsg_evaluation **evaluation);
void tsg_evaluation_destroy(tsg_evaluation *evaluation);

typedef struct tsg_eval_summary {
    tsg_box box;
    double step_s;
    size_t sample_size;   /* Of each candidate, for all scores but those of privacy, which take every trip. */
    size_t real_trips;    /* That count: inside the box, two steps or longer, and never above 200 km/h. */
    size_t train_trips;   /* Likewise. */
    size_t shared_trips;  /* Taken out of `train`. */
    bool unseen_vehicles; /* Whether the real trips are known to be of other vehicles than the training trips. */
} tsg_eval_summary;

tsg_eval_summary tsg_evaluation_summarize(const tsg_evaluation *evaluation);

typedef enum tsg_topic { TSG_FIDELITY, TSG_GROUNDING, TSG_USEFULNESS, TSG_PRIVACY, TSG_TOPIC_COUNT } tsg_topic;

typedef enum tsg_verdict { TSG_NOT_RUN, TSG_PASS, TSG_FAIL, TSG_NO_LIMIT } tsg_verdict;

/* A number that could not be had is NaN. The texts last for ever. */
typedef struct tsg_score {
    const char *name, *meaning;
    tsg_topic topic;
    double value;
    double floor; /* What real trips score in its place. */
    double limit; /* The worst value that passes. */
    tsg_verdict verdict;
    const char *missing; /* Why there is no value or no floor, or why a check cannot pass. Otherwise null. */
} tsg_score;

/* Every candidate has the same scores in the same order. They live as long as the evaluation. */
const tsg_score *tsg_evaluation_scores(const tsg_evaluation *evaluation, int candidate, size_t *count);

/* TSG_FAIL if any check of privacy failed, or else TSG_NOT_RUN if any was not run, or else TSG_PASS. */
tsg_verdict tsg_evaluation_privacy(const tsg_evaluation *evaluation, int candidate);

/* "Fidelity", and "pass", "fail", "not run" or "". */
const char *tsg_topic_name(tsg_topic topic);
const char *tsg_verdict_name(tsg_verdict verdict);

/* Writes one HTML file of under 5 MB that needs no other. It shows no single real trip and no rare place. */
NN_CHECKED nn_status tsg_evaluation_report(const tsg_evaluation *evaluation, const char *path);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
