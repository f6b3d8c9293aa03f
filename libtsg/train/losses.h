/* The adversarial losses of both stages. Each is a scalar to be minimised. */
#pragma once

#include "nn.h"

/* Gives one score for each sample: (B, ...) to (B, 1). No sample's score may depend on another sample. */
typedef struct tsg_critic {
    nn_value (*score)(nn_graph *g, nn_value samples, const void *data);
    const void *data;
    bool one_sided; /* Only slopes above 1 are penalised (Petzka, Fischer and Lukovnikov, 2018). */
} tsg_critic;

typedef struct tsg_wasserstein_loss {
    nn_value loss;
    nn_value distance; /* E D(real) - E D(fake): the estimate of the Wasserstein distance. */
    nn_value penalty;  /* Before it is weighted. */
} tsg_wasserstein_loss;

/* Equation 1, and the generator's side of it. real, fake: (B, ...). */
tsg_wasserstein_loss tsg_wasserstein_critic_loss(nn_graph *g, tsg_critic critic, nn_value real, nn_value fake,
                                                 double lambda);
nn_value tsg_wasserstein_generator_loss(nn_graph *g, tsg_critic critic, nn_value fake);

/* With D = sigmoid(logit): equation 7 negated, and the first term of equation 6, E log(1 - D(fake)). */
nn_value tsg_discriminator_loss(nn_graph *g, nn_value real_logits, nn_value fake_logits);
nn_value tsg_adversarial_loss(nn_graph *g, nn_value fake_logits);
