/* The settings of the default preset. */
#pragma once

#include "train/settings.h"

typedef struct tsg_drive_settings {
    int plan_steps, plan_width, plan_batch, plan_critic_steps;
    double plan_lambda, plan_generator_rate, plan_critic_rate;
    int plan_balance;
    int route_rounds, route_waypoints;
    double route_tolerance_m, route_spread;
    int fixes_steps, fixes_width;
    double fixes_rate, fixes_adversarial;
} tsg_drive_settings;

/* Each setting has one value, in the first column. */
extern const tsg_setting_table tsg_drive_table;
