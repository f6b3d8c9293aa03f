#include "train/losses.h"

/* One value in [0, 1) for each sample of x, shaped to broadcast over it. */
static nn_value uniform_per_sample(nn_graph *g, nn_value x)
{
    nn_shape shape = nn_shape_of(g, x);
    for (int axis = 1; axis < shape.rank; axis++)
        shape.dim[axis] = 1;
    return nn_uniform(g, shape);
}

static nn_value mean_score(nn_graph *g, tsg_critic critic, nn_value samples)
{
    return nn_mean(g, critic.score(g, samples, critic.data));
}

/* L = E D(fake) - E D(real) + lambda E (|grad D(mixed)| - 1)^2 */
tsg_wasserstein_loss tsg_wasserstein_critic_loss(nn_graph *g, tsg_critic critic, nn_value real, nn_value fake,
                                                 double lambda)
{
    const nn_value mixed = nn_lerp(g, real, fake, uniform_per_sample(g, real));
    const nn_value slope = nn_grad(g, nn_sum(g, critic.score(g, mixed, critic.data)), mixed);
    const nn_value excess = nn_shift(g, nn_sample_norm(g, slope), -1);
    const nn_value penalty = nn_mean(g, nn_square(g, critic.one_sided ? nn_relu(g, excess) : excess));
    const nn_value real_score = mean_score(g, critic, real);
    const nn_value distance = nn_sub(g, real_score, mean_score(g, critic, fake));
    return (tsg_wasserstein_loss){
        .loss = nn_sub(g, nn_scale(g, penalty, lambda), distance), .distance = distance, .penalty = penalty};
}

nn_value tsg_wasserstein_generator_loss(nn_graph *g, tsg_critic critic, nn_value fake)
{
    return nn_neg(g, mean_score(g, critic, fake));
}

/* -E log D(real) - E log(1 - D(fake)), where -log sigmoid(x) = softplus(-x). */
nn_value tsg_discriminator_loss(nn_graph *g, nn_value real_logits, nn_value fake_logits)
{
    const nn_value missed_real = nn_mean(g, nn_softplus(g, nn_neg(g, real_logits)));
    return nn_sub(g, missed_real, tsg_adversarial_loss(g, fake_logits));
}

nn_value tsg_adversarial_loss(nn_graph *g, nn_value fake_logits)
{
    return nn_neg(g, nn_mean(g, nn_softplus(g, fake_logits)));
}
