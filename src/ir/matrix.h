// Matrix operations spelled in vectors, for irregular matrices and for targets without matrices.
#ifndef REFRACT_IR_MATRIX_H
#define REFRACT_IR_MATRIX_H

#include "ir/builder.h"

IrRef ir_matrix_column(IrBuilder *b, IrRef matrix, uint32_t column);
IrRef ir_transpose_by_rows(IrBuilder *b, IrRef matrix);
IrRef ir_determinant_by_rows(IrBuilder *b, IrRef matrix);
IrRef ir_product_by_rows(IrBuilder *b, IrRef left, IrRef right);
IrRef ir_cross_by_components(IrBuilder *b, IrRef x, IrRef y);

#endif
